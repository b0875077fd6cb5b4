#include "core/frontend/c/arrays.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/flatten.h"
#include "core/frontend/c/ownership.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/walks.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The path without its subscripts: "p.x" for `p[$0].x`.
std::string labelOf(const Code& path) {
  if (path.kind != Code::Kind::Member)
    return path.operands.empty() ? path.text : labelOf(path[0]);
  // The translation of C++ has fields that the user never wrote, and a `this` that they need not.
  if (path.text.starts_with("espalier_"))
    return labelOf(path[0]);
  if (labelOf(path[0]) == "this")
    return path.text;
  return labelOf(path[0]) + (path[0].is(Operator::Dereference) ? "->" : ".") + path.text;
}

/// Works out an array's dimensions, by following the way to its elements through their types.
class Shaper {
public:
  Shaper(Array& array, Scope& scope, RowAssumptions& assumed, bool mayCut)
      : array_(array), scope_(scope), assumed_(assumed), mayCut_(mayCut) {}

  void shape() {
    const VarDecl* root = array_.key.root;
    array_.subscripts.resize(array_.references.size());
    array_.obscure.resize(array_.references.size());
    QualType type = root->getType();
    for (size_t step = 0; step < array_.key.way.size(); ++step)
      type = array_.key.way[step] ? array_.key.way[step]->getType()
                                  : subscript(step, type, step == 0 ? writtenType(root) : type);
    array_.elementType = type;
    array_.type = valueTypeOf(type, scope_.unit);
    array_.element = objectCode(array_.key, codes_, scope_.unit);
    array_.label = labelOf(array_.element);
    const std::vector<Code> pointers = pointersOn(array_.element);
    array_.derived =
        array_.pointer && !(isa<ParmVarDecl>(root) && scope_.facts.neverChanges(root) &&
                            pointers.size() == 1 && pointers[0].kind == Code::Kind::Variable);
    array_.narrowSubscript = scope_.narrowSubscripts && array_.layout == Layout::Flattened;
    array_.exposed =
        !array_.indirect && (root->hasGlobalStorage() || scope_.facts.addressTaken(root));
    if (pointers.size() == (root->getType()->isPointerType() ? 1 : 0) && !array_.key.way.empty())
      noteOwnership(ownershipOf(root, scope_));
    if (rows_)
      scope_.assume(
          fmt::format("the rows of {} overlap neither each other nor another array", array_.label));
  }

private:
  void noteOwnership(const Ownership& ownership) {
    // A size that is read through a pointer may lie in memory that has been let out.
    const bool sizesInMemory = llvm::any_of(scope_.parameters, [](const Parameter& parameter) {
      return !pointersOn(parameter.code).empty();
    });
    if (ownership.confined || (ownership.allocated && !sizesInMemory))
      array_.pointer = array_.derived = false;
    array_.owned = ownership.confined;
    array_.exposed &= !ownership.confined;
    array_.liveOut = !ownership.dead;
  }

  /// Keeps the first reason why the subscripts of the reference at this position are not exact.
  void noteObscure(size_t position, const Polynomial& sum, bool shaped) {
    std::string& why = array_.obscure[position];
    for (const isl::id& id : symbolsIn(sum))
      if (why.empty() && isUnknownSymbol(id))
        why = whyObscure(id);
    if (why.empty() && !shaped && !affineValue(sum))
      why = "its subscripts fit no one shape of rows";
  }

  Code nextSubscript() const { return build::subscript(static_cast<int>(array_.extents.size())); }

  /// Returns the type of what the subscript selects.
  QualType subscript(size_t step, QualType type, QualType written) {
    const ASTContext& context = scope_.unit.context;
    if (type->isPointerType()) {
      array_.indirect = true;
      array_.pointer = !type.isRestrictQualified();
      rows_ |= !array_.extents.empty();
      if (rows_ && array_.layout == Layout::Nested)
        array_.layout = Layout::Rows;
    }
    const bool stated = llvm::any_of(array_.references, [&](const Reference* reference) {
      return reference->place.steps[step].stated;
    });
    if (!stated && step + 1 < array_.key.way.size())
      codes_.emplace_back();
    else if (!addFlattened(step))
      addPlain(step, context.getAsArrayType(written), type->isPointerType());
    return type->isPointerType() ? type->getPointeeType()
                                 : context.getAsArrayType(type)->getElementType();
  }

  void addPlain(size_t step, const ArrayType* type, bool isPointer) {
    codes_.emplace_back(nextSubscript());
    // A struct may end in an array of one element or none, and be allocated with more.
    const auto* fixed = dyn_cast_or_null<ConstantArrayType>(type);
    const bool open = fixed && fixed->getZExtSize() <= 1 && step > 0 && array_.key.way[step - 1];
    const Evaluator evaluator(scope_, always());
    array_.extents.push_back(type && !open ? extentOf(type, evaluator) : std::nullopt);
    // C lets a caller pass a larger array than a parameter declares.
    if (isPointer && step == 0)
      array_.openEnded = true;
    for (const auto [position, reference] : llvm::enumerate(array_.references)) {
      const std::optional<Polynomial>& sum = reference->place.steps[step].subscript;
      array_.subscripts[position].push_back(sum ? affineValue(*sum) : std::nullopt);
      if (sum)
        noteObscure(position, *sum, false);
    }
  }

  bool addFlattened(size_t step) {
    std::vector<Subscript> subscripts;
    for (const Reference* reference : array_.references)
      subscripts.push_back(
          {reference->place.steps[step].subscript.value_or(Polynomial{{symbol(freshUnknown(""))}}),
           reference->where});
    if (llvm::all_of(subscripts,
                     [](const Subscript& s) { return affineValue(s.value).has_value(); }))
      return false;
    // The guard tests that a narrow subscript does not wrap at the array's ends, which must be
    // known.
    const bool testable =
        !scope_.narrowSubscripts ||
        llvm::none_of(subscripts, [](const Subscript& s) { return hasUnknowns(s.value); });
    const std::vector<std::optional<Code>> zeros(array_.key.way.size());
    const FlatArray flat{labelOf(objectCode(array_.key, zeros, scope_.unit)), array_.written,
                         static_cast<int>(array_.extents.size())};
    const auto shape = testable ? unflatten(subscripts, flat, scope_, assumed_) : std::nullopt;
    if (!shape && mayCut_)
      throw Refusal{"an array is flattened in more than one way", "Mark each nest alone.",
                    "subscript"};
    if (!shape)
      return false;
    codes_.emplace_back(shape->offset);
    llvm::append_range(array_.extents, shape->extents);
    for (const auto [position, values] : llvm::enumerate(shape->values)) {
      llvm::append_range(array_.subscripts[position], values);
      noteObscure(position, subscripts[position].value, true);
    }
    array_.layout = Layout::Flattened;
    return true;
  }

  Array& array_;
  Scope& scope_;
  RowAssumptions& assumed_;
  bool mayCut_;
  bool rows_ = false;
  std::vector<std::optional<Code>> codes_;
};

bool isKnown(const std::optional<isl::pw_aff>& subscript) {
  return subscript && llvm::none_of(symbolsIn(*subscript), isUnknownSymbol);
}

/// An inlined pointer is computed anew at each use, and so must come to the same each time.
void checkRows(const Nest& nest, const Scope& scope) {
  for (const Walks::Row& row : scope.walks().rows)
    for (const Statement& statement : nest.statements)
      if (const Effects& effects = statement.effects;
          row.users.contains(statement.code.front()) &&
          ((effects.writesAnything && row.loads) ||
           llvm::any_of(effects.references, [&](const Reference& one) {
             return one.kind != AccessKind::Read && row.reads.contains(one.place.key());
           })))
        throw Refusal{fmt::format("line {} may change what the pointer {} is computed from",
                                  scope.unit.line(statement.code.front()),
                                  row.pointer->getNameAsString()),
                      "Copy that value to a variable of its own, and compute the pointer from it.",
                      "pointer"};
}

/// An integer that the region writes is no parameter.
void checkParameters(const Array& array, Scope& scope) {
  if (array.written && std::ranges::count(scope.parameters, array.key, &ParameterSymbol::key) > 0) {
    scope.setbacks.changing.insert(array.key);
    throw ReadAgain();
  }
}

void name(std::vector<Array>& arrays, const Nest& nest, const Scope& scope) {
  std::set<std::string> taken;
  for (const Statement& statement : nest.statements)
    taken.insert(statement.name);
  for (const bool locals : {false, true}) {
    for (Array& array : arrays) {
      const VarDecl* root = array.key.root;
      if (scope.isLocal(root) != locals)
        continue;
      array.name = islName(plainName(array.label),
                           [&](const std::string& name) { return taken.contains(name); });
      taken.insert(array.name);
      array.variable = locals ? "" : root->getNameAsString();
      array.localDepth = locals ? scope.declared.at(root) : 0;
      array.exposed &= !locals;
      array.liveOut &=
          !locals && (!array.key.way.empty() || scope.facts.liveAfter(scope.items.back(), root));
    }
  }
}

} // namespace

isl::map Array::relation(size_t position, const Statement& statement) const {
  const isl::set& where = references[position]->where;
  isl::set pairs = where.get() == statement.domain.get() ? always() : where.gist(statement.domain);
  std::vector<isl::id> dimensions;
  for (const auto [subscript, extent] : llvm::zip(subscripts[position], extents)) {
    dimensions.push_back(freshIterator(fmt::format("o{}", dimensions.size())));
    const isl::pw_aff value = symbol(dimensions.back());
    if (subscript)
      pairs = pairs.intersect(value.eq_set(*subscript));
    if (extent && !isKnown(subscript) && !(openEnded && dimensions.size() == 1))
      pairs = pairs.intersect(within(value, *extent));
  }
  isl::set elements = pairs.unbind_params(tuple(name, dimensions));
  for (unsigned at = 0; at < dimensions.size(); ++at)
    elements = isl::manage(isl_set_set_dim_name(elements.release(), isl_dim_set, at, nullptr));
  return withoutIterators(elements.unbind_params_insert_domain(statement.instance()));
}

bool Array::isExact(size_t position) const {
  return llvm::all_of(subscripts[position], isKnown);
}

std::vector<Array> findArrays(const Nest& nest, Scope& scope, bool mayCut) {
  checkRows(nest, scope);
  std::vector<Array> arrays;
  std::map<ArrayKey, std::set<int>> items;
  for (const Statement& statement : nest.statements) {
    for (const Reference& reference : statement.effects.references) {
      const ArrayKey key = reference.place.key();
      if (isTable(key.root))
        continue;
      auto array = std::ranges::find(arrays, key, &Array::key);
      if (array == arrays.end())
        array = arrays.insert(array, {.key = key});
      array->references.push_back(&reference);
      array->written |= reference.kind != AccessKind::Read;
      items[key].insert(statement.item);
    }
  }
  RowAssumptions assumed;
  for (Array& array : arrays) {
    checkParameters(array, scope);
    Shaper(array, scope, assumed, mayCut && items[array.key].size() > 1).shape();
  }
  name(arrays, nest, scope);
  return arrays;
}

} // namespace espalier::c
