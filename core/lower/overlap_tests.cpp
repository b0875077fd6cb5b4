#include "core/lower/overlap_tests.h"

#include "core/lower/helpers.h"
#include "core/lower/memory_use.h"
#include "core/model/expr_text.h"

#include <list>

namespace espalier {
namespace {

/// An array of the model, or a scalar that the model takes to stay apart from all arrays.
struct Memory {
  std::string label;
  Expr element;
  bool written = false;
  const Array* array = nullptr;
  std::optional<MemoryUse> use; ///< Found when a test first needs it.
};

/// Whether C lets an access to an element of the first type touch an object of the second.
bool mayAlias(const Type& element, const Type& object) {
  const auto isCharacter = [](const Type& type) { return type.isInteger() && type.bits == 8; };
  return isCharacter(element) ||
         (element.isInteger() && object.isInteger() && element.bits == object.bits) ||
         (element.isFloating() && object.isFloating() &&
          (element.name == object.name || element.kind != object.kind));
}

class Tester {
public:
  explicit Tester(Lowering& lowering) : lowering_(lowering), original_(*lowering.original()) {
    for (const Array& array : original_.arrays)
      if (!array.temporary)
        arrays_.push_back({array.label, array.element, original_.writes(array), &array});
  }

  OverlapTests testAll() {
    // Where every instance keeps its order with every other, no overlap can matter.
    if (std::ranges::all_of(original_.statements, &Statement::touchesAnything))
      return {};
    for (const auto& [first, second] : original_.possibleOverlaps())
      if (!isPromised(*first, *second))
        testPair(memoryOf(*first), memoryOf(*second));
    for (Memory& memory : arrays_)
      if (memory.written && hasRowPointers(*memory.array) &&
          !isPromised(*memory.array, *memory.array))
        testPair(memory, memory);
    findScalars();
    for (Memory& scalar : scalars_)
      for (Memory& memory : arrays_)
        if (mayTouch(memory, scalar))
          testPair(memory, scalar);
    return finish();
  }

  OverlapTests testObject(const Expr& object) {
    Memory& watched = addScalar(object, false);
    for (Memory& memory : arrays_)
      if (memory.written && (memory.array->pointer || memory.array->exposed))
        testPair(memory, watched);
    return finish();
  }

private:
  Memory& memoryOf(const Array& array) {
    return *std::ranges::find(arrays_, &array, &Memory::array);
  }

  bool isPromised(const Array& first, const Array& second) const {
    return lowering_.program.distinct.contains({first.name, second.name}) ||
           lowering_.program.distinct.contains({second.name, first.name});
  }

  Memory& addScalar(const Expr& object, bool written) {
    const auto known = std::ranges::find(scalars_, object, &Memory::element);
    return known != scalars_.end()
               ? *known
               : scalars_.emplace_back(
                     Memory{toC(object), object, written, nullptr, MemoryUse{rangeOf(object)}});
  }

  /// The model reads these once, or keeps them out of memory: sizes and pointers that are stored in
  /// structs, and variables that a pointer can reach.
  void findScalars() {
    const std::vector<Variable>& variables = original_.region->variables;
    for (const Parameter& parameter : original_.region->parameters) {
      const Expr* root = rootOf(parameter.code);
      const bool exposed = root && lowering_.options.inSource &&
                           std::ranges::any_of(variables, [&](const Variable& variable) {
                             return variable.name == root->text && variable.exposed;
                           });
      if (exposed || !pointersOn(parameter.code).empty())
        addScalar(parameter.code, false);
    }
    for (const Variable& variable : variables) {
      const Expr object = build::variable(variable.name, variable.type);
      const bool result = variable.kind == Variable::Kind::Result;
      if (variable.exposed && (lowering_.options.inSource || result) &&
          variable.type.kind != Type::Kind::Record &&
          std::ranges::count(arrays_, object, &Memory::element) == 0)
        addScalar(object, result);
    }
    for (Memory& memory : arrays_) {
      const std::vector<Expr> pointers = pointersOn(memory.element);
      if (pointers.size() > 1 && subscriptsIn(pointers.back()) == 0 &&
          std::ranges::any_of(arrays_, [&](const Memory& other) {
            return other.written && mayAlias(other.array->type, pointers.back().type);
          }))
        if (const std::optional<ElementRange>& range = useOf(memory).range)
          addScalar(pointers.back(), false).use->range->needed = range->needed;
    }
  }

  static bool mayTouch(const Memory& memory, const Memory& scalar) {
    const std::vector<Expr> pointers = pointersOn(scalar.element);
    const bool reachable = memory.array->pointer || (memory.array->exposed && !pointers.empty());
    return reachable && (memory.written || scalar.written) &&
           mayAlias(memory.array->type, scalar.element.type) &&
           (pointers.empty() || pointers != pointersOn(memory.element));
  }

  const MemoryUse& useOf(Memory& memory) {
    if (!memory.use)
      memory.use = memoryUseOf(lowering_, *memory.array);
    return *memory.use;
  }

  void testPair(Memory& first, Memory& second) {
    const MemoryUse& a = useOf(first);
    const MemoryUse& b = useOf(second);
    const auto unused = [](const MemoryUse& use) {
      return !use.range && !use.scan && use.whyUnknown.empty();
    };
    if (unused(a) || unused(b))
      return;
    if (!a.whyUnknown.empty() || !b.whyUnknown.empty()) {
      noteUntestable(a.whyUnknown.empty() ? second : first, a.whyUnknown.empty() ? first : second);
    } else if (a.range && b.range) {
      tests_.conditions.push_back(apart(*a.range, *b.range));
    } else {
      for (const Memory* memory : {&first, &second})
        if (std::ranges::count(listed_, memory) == 0)
          listed_.push_back(memory);
    }
  }

  void noteUntestable(const Memory& unknown, const Memory& other) {
    // A promise about an array is one that it overlaps no scalar either.
    const bool promised =
        !other.array && std::ranges::any_of(lowering_.program.distinct, [&](const auto& pair) {
          return pair.first == unknown.array->name || pair.second == unknown.array->name;
        });
    const std::pair labels(unknown.label, other.array ? other.label : unknown.label);
    if (promised || std::ranges::count(tests_.untestable, labels) > 0)
      return;
    if (tests_.untestable.empty())
      tests_.whyUntestable = unknown.use->whyUnknown;
    tests_.untestable.push_back(labels);
  }

  static Expr apart(const ElementRange& a, const ElementRange& b) {
    const Expr test =
        build::call(helper::apart, {a.base, a.first, a.last, b.base, b.first, b.last}, intType());
    std::vector<Expr> needed = a.needed;
    std::ranges::copy_if(b.needed, std::back_inserter(needed),
                         [&](const Expr& one) { return std::ranges::count(a.needed, one) == 0; });
    std::optional<Expr> all;
    for (const Expr& condition : needed)
      all = all ? build::binary(*all, Operator::And, condition) : condition;
    return all ? build::binary(build::unary(Operator::Not, *all), Operator::Or, test) : test;
  }

  /// Fields of one array of structs have one owner, as their pieces interleave.
  int ownerOf(const Memory& memory) const {
    const std::vector<Expr> pointers = pointersOn(memory.element);
    const auto first = std::ranges::find_if(listed_, [&](const Memory* other) {
      return other == &memory || (pointersOn(other->element) == pointers &&
                                  rootOf(other->element)->text == rootOf(memory.element)->text);
    });
    return static_cast<int>(first - listed_.begin());
  }

  OverlapTests finish() {
    if (listed_.empty())
      return tests_;
    const Expr pieces = build::variable("espalier_used", {Type::Kind::Record, 0, helper::pieces});
    GuardStage stage{"Lists the memory that the loops will use, to see that no written piece "
                     "overlaps another.",
                     {{code::Declare{pieces, build::literal("{0, 0, 0, 0}", pieces.type)}}}};
    std::map<std::pair<int, bool>, std::vector<Inspector>> done;
    for (const Memory* memory : listed_)
      code::append(stage.setup, memory->use->range
                                    ? notePiece(pieces, build::integer(ownerOf(*memory)),
                                                *memory->use->range, memory->written)
                                    : memory->use->scan(pieces, ownerOf(*memory),
                                                        done[{ownerOf(*memory), memory->written}]));
    stage.conditions = {
        build::call(helper::disjoint, {build::unary(Operator::AddressOf, pieces)}, intType())};
    tests_.scan = std::move(stage);
    return tests_;
  }

  Lowering& lowering_;
  const Program& original_;
  std::vector<Memory> arrays_;
  std::list<Memory> scalars_;
  std::vector<const Memory*> listed_; ///< Those that the scan covers.
  OverlapTests tests_;
};

} // namespace

OverlapTests testOverlaps(Lowering& lowering, const std::optional<Expr>& object) {
  return object ? Tester(lowering).testObject(*object) : Tester(lowering).testAll();
}

} // namespace espalier
