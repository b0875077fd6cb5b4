#include "core/frontend/c/inner_ranges.h"

#include <isl/set.h>
#include <llvm/ADT/SetVector.h>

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

bool changes(const Stmt* code, const VarDecl* variable) {
  return llvm::any_of(descendants(code), [&](const Stmt* node) {
    return variableOf(targetOf(node)) == variable || llvm::is_contained(declaredBy(node), variable);
  });
}

/// A loop that is one statement, and the code from its end through a later statement.
struct EarlierLoop {
  LoopParts loop;
  std::vector<const Stmt*> since;
};

/// The loop that is sure to be the last to change the variable before the statement.
std::optional<EarlierLoop> lastToChange(const VarDecl* variable, Items code, const Scope& scope) {
  std::vector<const Stmt*> since(code.begin(), code.end());
  for (const Stmt* node = code.front(); scope.facts.parent(node); node = scope.facts.parent(node)) {
    since.push_back(node);
    const auto* block = dyn_cast<CompoundStmt>(scope.facts.parent(node));
    if (!block)
      continue;
    const Items before(block->body_begin(), llvm::find(block->body(), node));
    for (const Stmt* earlier : llvm::reverse(before)) {
      if (changes(earlier, variable))
        return scope.setbacks.summarised.contains(earlier) && labelsIn(block).empty()
                   ? std::optional(EarlierLoop{partsOf(earlier), since})
                   : std::nullopt;
      since.push_back(earlier);
    }
  }
  return std::nullopt;
}

/// Whether the counter, and all that its start and its test name, are still as the loop had them.
bool isUndisturbed(const VarDecl* counter, const EarlierLoop& earlier, const Facts& facts) {
  const LoopParts& loop = earlier.loop;
  const std::optional<Start> start = startOf(loop, counter, facts);
  if (!start || !loop.test || loop.testsLast || changes(loop.test, counter) ||
      loop.writes(counter).empty())
    return false;
  std::vector<const VarDecl*> named = variablesIn(loop.test);
  llvm::append_range(named, variablesIn(start->value));
  named.push_back(counter);
  return llvm::none_of(named, [&](const VarDecl* variable) {
    return (variable != counter && changes(loop.loop, variable)) ||
           llvm::any_of(earlier.since, [&](const Stmt* code) { return changes(code, variable); });
  });
}

/// The counter ends at its start, or one step past a value that passed the test.
std::optional<isl::set> valuesLeft(const VarDecl* counter, const isl::id& id, const LoopParts& loop,
                                   const Evaluator& around) {
  const std::optional<Range> range = rangeOf(counter, loop, around);
  if (!range || !range->once)
    return std::nullopt;
  const isl::pw_aff last = symbol(id).sub(constant(range->counter.step));
  const Evaluator inside = around.where(reached(*range, last));
  around.scope().ranged[counter] = last;
  const bool stays = staysInRange(*range, last, loop, inside);
  const isl::set passed = inside.outcomes(loop.test).holds.intersect(reached(*range, last));
  around.scope().ranged.erase(counter);
  const isl::set values =
      passed.unite(symbol(id).eq_set(range->start)).intersect(around.domain()).coalesce();
  return stays && isl_set_is_bounded(values.unbind_params(tuple("", {id})).get()) == isl_bool_true
             ? std::optional(values)
             : std::nullopt;
}

} // namespace

std::optional<isl::set> rangeCountersLeft(Items code, const Evaluator& around) {
  Scope& scope = around.scope();
  llvm::SetVector<const VarDecl*> used;
  for (const Stmt* item : code)
    for (const Stmt* node : descendants(item)) {
      // With a range all its accesses are conditional, and a scalar would lose a certain write.
      if (variableOf(targetOf(node)))
        return std::nullopt;
      if (const auto* element = dyn_cast<ArraySubscriptExpr>(node))
        used.insert_range(variablesIn(element->getIdx()));
    }
  std::map<const VarDecl*, isl::pw_aff> symbols;
  isl::set points = around.domain();
  for (const VarDecl* variable : used) {
    const std::optional<EarlierLoop> earlier = scope.setbacks.stored.contains(variable)
                                                   ? lastToChange(variable, code, scope)
                                                   : std::nullopt;
    if (!earlier || !isUndisturbed(variable, *earlier, scope.facts))
      continue;
    const isl::id id = freshIterator(islName(variable->getNameAsString()));
    if (const std::optional<isl::set> values = valuesLeft(variable, id, earlier->loop, around)) {
      points = points.intersect(*values);
      symbols[variable] = symbol(id);
    }
  }
  scope.ranged.insert(symbols.begin(), symbols.end());
  return symbols.empty() ? std::nullopt : std::optional(points);
}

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
