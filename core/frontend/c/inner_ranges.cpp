#include "core/frontend/c/inner_ranges.h"

namespace espalier::c {
namespace {

struct Range {
  Counter counter;
  isl::pw_aff start;
  bool once = false; ///< One place in the loop itself changes it.
};

std::optional<Range> rangeOf(const VarDecl* variable, const LoopParts& loop,
                             const Evaluator& around) {
  const Facts& facts = around.scope().facts;
  const std::optional<Start> start = startOf(loop, variable, facts);
  if (!start || !variable->hasLocalStorage() || facts.addressTaken(variable) ||
      variable->getType().isVolatileQualified())
    return std::nullopt;
  const std::vector<const Stmt*> writes = loop.writes(variable);
  std::optional<Counter> counter;
  for (const Stmt* write : writes) {
    const std::optional<Counter> own = counterOf(cast<Expr>(write), around.apart());
    if (!own || (counter && (own->step > 0) != (counter->step > 0)))
      return std::nullopt;
    counter = own;
  }
  const Stmt* innermost = writes.front();
  while (!isLoop(innermost))
    innermost = facts.parent(innermost);
  try {
    Evaluator evaluator = around.apart();
    const isl::pw_aff first = evaluator.value(start->value);
    evaluator.commit();
    return Range{*counter, first, writes.size() == 1 && innermost == loop.loop};
  } catch (const NotAffine&) {
    return std::nullopt;
  }
}

/// The values from the start on that the counter can have.
isl::set reached(const Range& range, const isl::pw_aff& value) {
  const long step = range.counter.step;
  const isl::pw_aff distance = step > 0 ? value.sub(range.start) : range.start.sub(value);
  return distance.ge_set(constant(0))
      .intersect(modulo(distance, constant(range.once ? std::abs(step) : 1)).eq_set(constant(0)));
}

/// Whether the test ends the loop before the counter could wrap around.
bool staysInRange(const Range& range, const isl::pw_aff& value, const LoopParts& loop,
                  const Evaluator& inside) {
  const Scope& scope = inside.scope();
  const QualType type = range.counter.variable->getType();
  if (!mayWrap(type, scope.unit.context))
    return true;
  if (!range.once || !loop.test || loop.testsLast)
    return false;
  return inside.outcomes(loop.test)
      .holds.intersect(scope.typeRanges())
      .is_subset(scope.inRange(value.add(constant(range.counter.step)), type));
}

} // namespace

isl::set rangeCounters(const LoopParts& loop, const Evaluator& around,
                       const std::vector<const VarDecl*>& copied) {
  Scope& scope = around.scope();
  const std::vector<const VarDecl*> changing = loop.changing();
  std::vector<Range> ranges;
  for (const VarDecl* variable : changing)
    if (!llvm::is_contained(copied, variable) && labelsIn(loop.loop).empty())
      if (const std::optional<Range> range = rangeOf(variable, loop, around))
        ranges.push_back(*range);
  for (const VarDecl* variable : changing)
    scope.ranged.erase(variable);
  isl::set points = around.domain();
  for (const Range& range : ranges) {
    const VarDecl* variable = range.counter.variable;
    const isl::pw_aff value = symbol(freshIterator(islName(variable->getNameAsString())));
    const isl::set own = points.intersect(reached(range, value));
    scope.ranged[variable] = value;
    if (staysInRange(range, value, loop, around.where(own)))
      points = own;
    else
      scope.ranged.erase(variable);
  }
  return points;
}

} // namespace espalier::c
