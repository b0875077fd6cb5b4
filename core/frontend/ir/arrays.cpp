#include "core/frontend/ir/arrays.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/expressions.h"
#include "core/frontend/ir/parameters.h"

#include <llvm/Analysis/CaptureTracking.h>

#include <numeric>

namespace espalier::ir {
namespace {

/// Where a reference lands in a row of objects of one shape.
struct Landing {
  Polynomial object;                  ///< Which of them.
  std::string path;                   ///< Within it: ".v[].x".
  std::vector<Polynomial> subscripts; ///< For the brackets of the path.
  std::vector<int64_t> extents;
  const Shape* leaf = nullptr;
  std::vector<const Shape*> parts; ///< The elements and fields that the path leads through.
};

/// Whether the pointers that the port holds or leads to can be based on a noalias argument.
bool mayBeDerived(const Port& port, bool throughRows, const Function& function) {
  if (!isa<Argument, LoadInst, AllocaInst, GlobalVariable>(port.value))
    return true;
  return (throughRows || isa<LoadInst>(port.value)) &&
         any_of(function.args(), [](const Argument& argument) {
           return argument.hasNoAliasAttr() && PointerMayBeCaptured(&argument, true);
         });
}

/// Finds the arrays behind one pointer.
class Partitioner {
public:
  Partitioner(const Port& port, std::vector<Element> elements, Spaces& spaces, Names& names,
              RowAssumptions& assumed, Arrays& arrays)
      : port_(port), name_(spaces.nameOf(port.copy)), elements_(std::move(elements)),
        spaces_(spaces), assumed_(assumed), rows_(spaces, assumed), names_(names), arrays_(arrays) {
  }

  void run() {
    levels_ = elements_.front().reference->rows.size();
    for (const Element& element : elements_) {
      if (element.reference->rows.size() != levels_)
        throw Unsupported(fmt::format("the loops change or compare the row pointers of {}", name_),
                          "set the pointers up before the loops", "pointer");
      offsets_.push_back(spaces_.simplified(element.reference->offset, element.statement));
    }
    chooseShape();
    std::vector<Index> objects;
    for (const auto& [landing, element] : zip(landings_, elements_))
      objects.push_back({landing.object, element.statement});
    const bool object = isObject(port_.value) || port_.kind == Port::Kind::Output;
    single_ = levels_ == 0 && (object || shape_.kind != Shape::Kind::Number) && !flat_ &&
              all_of(objects, [](const Index& index) { return index.value == 0; });
    if (levels_ == 0 && !single_ && port_.kind != Port::Kind::Local)
      outer_ =
          rows_.recover(objects, {.constants = !variable_ && shape_.kind == Shape::Kind::Number});
    declare();
    for (size_t position = 0; position < elements_.size(); ++position)
      addElement(position);
  }

private:
  std::vector<Shape> declaredShapes() {
    const Function& function = *spaces_.nest().outline().source;
    std::vector<std::optional<Shape>> shapes;
    if (levels_ == 0 && port_.kind != Port::Kind::Output)
      shapes.push_back(
          shapeOf(pointeeOf(port_.value), isFortran(*function.getParent()), variable_));
    if (const auto* slot = dyn_cast<AllocaInst>(port_.value); slot && levels_ == 0)
      shapes.push_back(shapeOf(slot->getAllocatedType(), function));
    if (const auto* global = dyn_cast<GlobalVariable>(port_.value); global && levels_ == 0)
      shapes.push_back(shapeOf(global->getValueType(), function));
    SetVector<llvm::Type*> indexed;
    for (const Element& element : elements_)
      if (llvm::Type* type = element.reference->indexedAs;
          type && type->isAggregateType() && port_.kind != Port::Kind::Local)
        indexed.insert(type);
    for (llvm::Type* type : indexed)
      shapes.push_back(shapeOf(type, function));
    std::vector<Shape> result;
    for (const std::optional<Shape>& shape : shapes)
      if (shape)
        result.push_back(*shape);
    return result;
  }

  /// A row of the numbers that are accessed, or of the largest pieces that all accesses are made
  /// of.
  Shape flatShape() const {
    const DataLayout& layout = spaces_.nest().outline().module->getDataLayout();
    int64_t unit = 0;
    for (const auto& [element, offset] : zip(elements_, offsets_))
      unit = std::gcd(std::gcd(unit, element.bytes.content()), offset.content());
    for (const Element& element : elements_) {
      llvm::Type* type =
          element.reference->type ? element.reference->type->getScalarType() : nullptr;
      if (!type || !storedType(type).isNumber() || unit % layout.getTypeAllocSize(type) != 0)
        continue;
      const bool widenedAsUnsigned =
          type->isIntegerTy() && any_of(element.reference->instruction->users(), IsaPred<ZExtInst>);
      return {.size = static_cast<int64_t>(layout.getTypeAllocSize(type)),
              .number = widenedAsUnsigned ? Type::integer(type->getIntegerBitWidth(), false)
                                          : storedType(type)};
    }
    unit = std::gcd(unit, 8);
    return {.size = unit, .number = Type::integer(8 * unit, false)};
  }

  void chooseShape() {
    for (const Shape& shape : declaredShapes()) {
      shape_ = shape;
      if (landInBounds())
        return;
    }
    shape_ = flatShape();
    flat_ = any_of(zip(elements_, offsets_), [&](const auto& access) {
      return std::get<0>(access).bytes != shape_.size || std::get<1>(access) != 0;
    });
    landings_.clear();
    for (const Polynomial& offset : offsets_)
      landings_.push_back({.object = *offset.dividedBy(shape_.size), .leaf = &shape_});
  }

  /// Whether the accesses fit the shape, under assumptions that leave the loops some iterations.
  bool landInBounds() {
    std::vector<RowAssumption> needs;
    const auto land = [&](Rounding rounding) {
      needs.clear();
      if (!landAll(rounding))
        return Room::None;
      for (const auto& [element, landing] : zip(elements_, landings_))
        for (const auto& [subscript, extent] : zip(landing.subscripts, landing.extents))
          rows_.require({subscript, element.statement}, extent, needs);
      return assumed_.roomWith(needs);
    };
    Room room = land(Rounding::Down);
    if (room != Room::Free && !needs.empty())
      room = land(land(Rounding::Nearest) > room ? Rounding::Nearest : Rounding::Down);
    if (room != Room::None)
      assumed_.add(needs);
    return room != Room::None;
  }

  bool landAll(Rounding rounding) {
    rounding_ = rounding;
    landings_.clear();
    for (const auto& [element, offset] : zip(elements_, offsets_)) {
      const Split split = rows_.split({offset, element.statement}, shape_.size, rounding_);
      Landing& landing = landings_.emplace_back(Landing{split.outer});
      if (split.fit == Fit::Never || !descend(shape_, {split.inner, element.statement}, landing))
        return false;
      const llvm::Type* type = element.reference->type;
      const bool wholeElements = !StringRef(landing.path).contains('.') &&
                                 element.bytes.content() % landing.leaf->size == 0;
      if (type ? !isStoredAs(type, landing.leaf->number) : !wholeElements)
        return false;
    }
    return true;
  }

  bool descend(const Shape& shape, const Index& offset, Landing& landing) {
    if (shape.kind == Shape::Kind::Number) {
      landing.leaf = &shape;
      return offset.value == 0;
    }
    if (shape.kind == Shape::Kind::Array) {
      const Split split = rows_.split(offset, shape.parts.front().size, rounding_);
      // In A[i][B[j] + 1] nothing tells whether the constant belongs to this subscript.
      const bool ambiguous =
          split.outer.constant() != 0 && !spaces_.affine(split.outer, offset.statement);
      landing.path += "[]";
      landing.parts.push_back(&shape.parts.front());
      landing.subscripts.push_back(split.outer);
      landing.extents.push_back(shape.count());
      return split.fit != Fit::Never && !ambiguous &&
             descend(shape.parts.front(), {split.inner, offset.statement}, landing);
    }
    const int64_t start = rows_.lowest(offset).value_or(offset.value.constant());
    const auto field = find_if(shape.parts, [&](const Shape& part) {
      return part.offset <= start && start < part.offset + part.size;
    });
    if (field == shape.parts.end())
      return false;
    const Index within{offset.value - field->offset, offset.statement};
    landing.path += "." + field->field;
    landing.parts.push_back(&*field);
    return rows_.fit(within, field->size) != Fit::Never && descend(*field, within, landing);
  }

  void declare() {
    Type type = arrays_.records.typeOf(shape_);
    if (outer_)
      for (const Polynomial& extent : reverse(outer_->extents))
        type = Type::arrayOf(type, sumOf(extent, [&](int symbol) {
                               const Value* size = spaces_.nest().addresses().symbol(symbol).value;
                               return build::variable(spaces_.nameOf(size),
                                                      numberType(size->getType()));
                             }));
    if (port_.kind == Port::Kind::Local && !single_)
      type = Type::arrayOf(type, std::nullopt);
    if (port_.kind == Port::Kind::Memory) {
      type = single_ && type.isArray() ? type.decayed() : Type::pointerTo(type);
      for (size_t level = 0; level < levels_; ++level)
        type = Type::pointerTo(type);
    }
    arrays_.types[port_.copy] = type;
  }

  /// `A[$0].v[$1]`
  Expr pathTo(const Landing& landing, size_t outerRank) const {
    Expr path = build::variable(name_, arrays_.types.at(port_.copy));
    if (single_ && shape_.kind != Shape::Kind::Array && port_.kind == Port::Kind::Memory)
      path = build::unary(Operator::Dereference, path);
    int position = 0;
    for (size_t count = 0; count < outerRank; ++count)
      path = build::index(path, build::subscript(position++));
    for (const Shape* part : landing.parts)
      path = path.type.kind == Type::Kind::Record
                 ? build::member(path, part->field, arrays_.records.typeOf(*part))
                 : build::index(path, build::subscript(position++));
    return path;
  }

  void describeStorage(ArrayDescription& array) const {
    const auto* argument = dyn_cast<Argument>(port_.value);
    const bool object = isa<AllocaInst, GlobalVariable>(port_.value);
    const bool memory = port_.kind == Port::Kind::Memory;
    array.variable = port_.kind == Port::Kind::Local ? "" : name_;
    array.pointer =
        memory && (levels_ > 0 || !(object || (argument && argument->hasNoAliasAttr())));
    array.derived =
        array.pointer && mayBeDerived(port_, levels_ > 0, *spaces_.nest().outline().source);
    array.exposed = memory && object &&
                    (isa<GlobalVariable>(port_.value) || PointerMayBeCaptured(port_.value, true));
    array.liveOut = port_.storage.liveOut;
    array.localDepth = port_.storage.localDepth;
    const bool guessed = outer_ && !outer_->extents.empty() && !variable_;
    array.layout = levels_ > 0 ? Layout::Rows : guessed ? Layout::Flattened : Layout::Nested;
  }

  int arrayFor(const Landing& landing, size_t outerRank) {
    if (const auto known = byPath_.find(landing.path); known != byPath_.end())
      return known->second;
    ArrayModel array{.size = landing.leaf->size};
    array.extents.resize(outerRank - (outer_ ? outer_->extents.size() : 0));
    if (outer_)
      append_range(array.extents, outer_->extents);
    append_range(array.extents, landing.extents);
    if (port_.kind == Port::Kind::Local && outerRank > 0)
      array.extents.front() =
          cast<AllocaInst>(port_.value)
              ->getAllocationSize(spaces_.nest().outline().module->getDataLayout())
              ->getFixedValue() /
          shape_.size;

    std::string fields = landing.path;
    std::erase_if(fields, [](char letter) { return letter == '[' || letter == ']'; });
    const std::string label = labelOf(port_.value);
    const bool asWritten = StringRef(label).contains("->") || StringRef(label).contains('.');
    ArrayDescription& description = array.description;
    description.name = fields.empty() ? name_ : names_.claim(name_ + fields);
    const bool arrow = single_ && shape_.kind == Shape::Kind::Record && !isObject(port_.value);
    description.label = (asWritten ? label : name_) + (arrow ? "->" + fields.substr(1) : fields);
    description.element = pathTo(landing, outerRank);
    description.type = landing.leaf->number;
    describeStorage(description);
    for (const std::optional<Polynomial>& extent : array.extents)
      description.extents.push_back(extent ? polly::stringFromIslObj(spaces_.ofParameters(*extent))
                                           : "");
    arrays_.all.push_back(array);
    return byPath_[landing.path] = arrays_.all.size() - 1;
  }

  /// The model keeps only inner subscripts in bounds, but a field's first one could reach the next.
  void assumeWithinField(const Element& element, const Landing& landing) {
    const std::optional<isl::set> leaving =
        rows_.leaves({landing.subscripts.front(), element.statement}, landing.extents.front());
    if (!leaving || leaving->is_empty())
      return;
    const isl::set stays =
        leaving->complement().gist(spaces_.domain(element.statement).params()).coalesce();
    const AssumptionDescription assumption =
        assumptionThat(fmt::format("the subscripts of {} stay in bounds",
                                   arrays_.all[element.array].description.label),
                       stays);
    if (std::ranges::count(arrays_.assumptions, assumption.text, &AssumptionDescription::text) == 0)
      arrays_.assumptions.push_back(assumption);
  }

  void addElement(size_t position) {
    Element element = elements_[position];
    const Landing& landing = landings_[position];
    for (const Polynomial& row : element.reference->rows)
      element.subscripts.push_back(spaces_.simplified(row, element.statement));
    if (outer_) {
      element.subscripts = outer_->subscripts[position];
      element.scattered = outer_->scattered[position];
    } else if (!single_) {
      element.subscripts.push_back(landing.object);
    }
    element.array = arrayFor(landing, element.subscripts.size());
    append_range(element.subscripts, landing.subscripts);
    if (single_ && shape_.kind == Shape::Kind::Record && !landing.subscripts.empty())
      assumeWithinField(element, landing);
    arrays_.elements.push_back(element);
  }

  const Port& port_;
  std::string name_;
  std::vector<Element> elements_;
  Spaces& spaces_;
  RowAssumptions& assumed_;
  Delinearizer rows_;
  Names& names_;
  Arrays& arrays_;

  size_t levels_ = 0; ///< Of row pointers.
  std::vector<Polynomial> offsets_;
  Shape shape_;           ///< Of what the pointer points to.
  bool variable_ = false; ///< The source declares rows of a size known at run time.
  bool flat_ = false;     ///< No declared shape fits, and more than one number is accessed.
  bool single_ = false;   ///< It points to one object, not into a row of them.
  Rounding rounding_ = Rounding::Down;
  std::vector<Landing> landings_;
  std::optional<Dimensions> outer_;
  std::map<std::string, int> byPath_;
};

} // namespace

Arrays findArrays(Spaces& spaces, Names& names) {
  Arrays arrays;
  Nest& nest = spaces.nest();
  const polly::Scop& scop = nest.scop();
  RowAssumptions assumed(spaces.renamed(
      scop.getContext().intersect(scop.getAssumedContext()).subtract(scop.getInvalidContext())));
  for (const Port& port : nest.outline().ports) {
    std::vector<Element> elements;
    for (const Reference& reference : nest.addresses().references())
      if (const int statement = nest.statementOf(reference.instruction);
          reference.base == port.copy && statement >= 0)
        elements.push_back({.reference = &reference,
                            .statement = statement,
                            .bytes = spaces.simplified(reference.bytes, statement)});
    if (!elements.empty())
      Partitioner(port, elements, spaces, names, assumed, arrays).run();
  }
  std::ranges::sort(arrays.elements, {}, &Element::reference);
  return arrays;
}

} // namespace espalier::ir
