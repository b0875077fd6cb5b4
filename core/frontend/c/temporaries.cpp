#include "core/frontend/c/temporaries.h"

#include "core/frontend/c/refusal.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

isl::pw_aff valueOf(const Expr* expr, Evaluator& evaluator, bool inHeader) {
  if (!inHeader)
    return evaluator.value(expr);
  evaluator.allowProducts();
  return evaluator.unwrappedValue(expr);
}

} // namespace

bool Temporaries::declare(const VarDecl* variable, const Loops& loops, const isl::set& reach,
                          bool inHeader) {
  scope_.declared[variable] = static_cast<int>(loops.size());
  const std::string name = variable->getNameAsString();
  const int line = scope_.unit.line(variable);
  for (const EnclosingLoop& loop : loops)
    if (loop.iterator->getName() == name)
      throw Refusal{fmt::format("{} at line {} hides the iterator of an outer loop", name, line),
                    "Rename one of them."};
  if (variable->getType()->isPointerType()) {
    if (!canInline(variable, loops, reach))
      throw Refusal{
          fmt::format("the pointer {} at line {} is not a fixed place in one array", name, line),
          "Use the array itself with subscripts, or load the file with --ir."};
    scope_.inlined.insert(variable);
    return false;
  }
  checkStorage(variable, reach);
  const Expr* initial = initialiserOf(variable);
  if (!scope_.tracked(variable) || !initial)
    return initial != nullptr;
  try {
    Evaluator evaluator(scope_, reach);
    const isl::pw_aff value = valueOf(initial, evaluator, inHeader);
    evaluator.commit();
    set(variable, value, reach);
  } catch (const NotAffine& cause) {
    if (!canInline(variable, loops, reach))
      giveUp(variable, cause, loops.empty() && !inHeader);
    scope_.inlined.insert(variable);
  }
  return false;
}

void Temporaries::checkStorage(const VarDecl* variable, const isl::set& reach) {
  const ASTContext& context = scope_.unit.context;
  const std::string what = fmt::format("{}, declared at line {},", variable->getNameAsString(),
                                       scope_.unit.line(variable));
  const QualType element = context.getBaseElementType(variable->getType());
  if (!element->isRecordType() || element.isVolatileQualified())
    checkElementType(element, what);
  if (!variable->hasLocalStorage() ||
      (!variable->getType()->isScalarType() && !scope_.isLocal(variable)))
    throw Refusal{what + " outlives the loops", "Move the declaration before them."};
  for (const ArrayType* array = context.getAsArrayType(variable->getType()); array;
       array = context.getAsArrayType(array->getElementType()))
    if (!extentOf(array, Evaluator(scope_, reach)))
      throw Refusal{what + " has a size that changes or is not affine",
                    "Declare it before the loops, with its largest size."};
}

bool Temporaries::canInline(const VarDecl* variable, const Loops& loops, const isl::set& reach) {
  const Expr* initial = initialiserOf(variable);
  if (!initial || !scope_.isLocal(variable) || !scope_.facts.neverChanges(variable) ||
      variable->getType().isVolatileQualified() || !variable->hasLocalStorage())
    return false;
  // The initialiser must mean the same wherever the variable is used.
  for (const VarDecl* used : variablesIn(initial))
    if (used == variable || (scope_.written.contains(used) && !scope_.facts.writes(used).empty() &&
                             std::ranges::count(loops, used, &EnclosingLoop::iterator) == 0))
      return false;
  Evaluator evaluator(scope_, reach);
  if (variable->getType()->isPointerType()) {
    const Place place = pointeeOf(initial, evaluator);
    return llvm::all_of(place.steps, [](const Step& step) { return step.field || step.subscript; });
  }
  try {
    polynomialOf(initial, evaluator);
    return true;
  } catch (const NotAffine&) {
    return false;
  }
}

bool Temporaries::assign(const Expr* expr, const Loops& loops, const isl::set& reach,
                         bool inHeader) {
  expr = expr->IgnoreParenCasts();
  const VarDecl* variable = variableOf(targetOf(expr));
  if (!variable || !scope_.tracked(variable))
    return false;
  try {
    Evaluator evaluator(scope_, reach);
    const isl::pw_aff value = assignedValue(expr, evaluator, inHeader);
    evaluator.commit();
    set(variable, value, reach);
  } catch (const NotAffine& cause) {
    giveUp(variable, cause, loops.empty() && !inHeader);
  }
  return true;
}

isl::pw_aff Temporaries::assignedValue(const Expr* assignment, Evaluator& evaluator,
                                       bool inHeader) {
  const VarDecl* variable = variableOf(targetOf(assignment));
  const auto* binary = dyn_cast<BinaryOperator>(assignment);
  if (binary && binary->getOpcode() == BO_Assign)
    return valueOf(binary->getRHS(), evaluator, inHeader);
  if (binary && binary->getOpcode() != BO_AddAssign && binary->getOpcode() != BO_SubAssign)
    scope_.store(variable);
  const isl::pw_aff old = scope_.valueOf(variable, evaluator.domain());
  const isl::pw_aff amount = binary ? evaluator.value(binary->getRHS()) : constant(1);
  const bool adds = binary ? binary->getOpcode() == BO_AddAssign
                           : cast<UnaryOperator>(assignment)->isIncrementOp();
  const isl::pw_aff value = adds ? old.add(amount) : old.sub(amount);
  if (mayWrap(variable->getType(), scope_.unit.context) ||
      (binary && binary->getRHS()->getType() != assignment->getType()))
    evaluator.require(value, variable->getType(), assignment);
  return value;
}

void Temporaries::giveUp(const VarDecl* variable, const NotAffine& cause, bool outsideLoops) {
  // A value that is computed once is a parameter of the region that follows it.
  if (mayCut_ && outsideLoops && scope_.facts.writes(variable).size() + variable->hasInit() == 1)
    throw Refusal{cause.cause, cause.advice};
  scope_.store(variable, cause);
}

void Temporaries::set(const VarDecl* variable, const isl::pw_aff& value, const isl::set& where) {
  isl::pw_aff& known = scope_.values.try_emplace(variable, undefined()).first->second;
  known = known.subtract_domain(where).union_add(value.intersect_params(where)).coalesce();
}

void Temporaries::leave(const Stmt* loop, const Iterations& iterations,
                        const std::map<const VarDecl*, isl::pw_aff>& before,
                        const isl::set& around) {
  for (const auto& [variable, value] : std::exchange(scope_.values, before)) {
    const auto old = before.find(variable);
    if ((old != before.end() && old->second.get() == value.get()) ||
        !scope_.facts.liveAfter(loop, variable))
      continue;
    if (const auto exit = iterations.exits.find(variable); exit != iterations.exits.end()) {
      set(variable, exit->second, around);
      continue;
    }
    const isl::pw_aff last = lastOf(value.domain().intersect(iterations.domain), iterations.symbol,
                                    iterations.iterator.step);
    set(variable, substitute(value, iterations.symbol, last), last.domain());
  }
}

} // namespace espalier::c
