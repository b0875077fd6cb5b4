#include "core/frontend/c/temporaries.h"

#include "core/frontend/c/refusal.h"
#include "core/frontend/c/walks.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The statements after this one in its block, or the rest of the loop that it starts.
std::set<const Stmt*> codeAfter(const Stmt* statement, const Facts& facts) {
  std::set<const Stmt*> later;
  bool reached = false;
  for (const Stmt* sibling : facts.parent(statement)->children())
    if (std::exchange(reached, reached || sibling == statement))
      llvm::for_each(descendants(sibling), [&](const Stmt* node) { later.insert(node); });
  return later;
}

/// Whether a loop among the items changes the variable, and if `tested`, also tests it.
bool isSteppedIn(Items items, const VarDecl* variable, bool tested) {
  return llvm::any_of(items, [&](const Stmt* item) {
    return llvm::any_of(loopsIn(item), [&](const Stmt* node) {
      const LoopParts loop = partsOf(node);
      return !loop.writes(variable).empty() &&
             (!tested || llvm::is_contained(variablesIn(loop.test), variable));
    });
  });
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
                    "Rename one of them.", "name-clash"};
  const Expr* initial = initialiserOf(variable);
  if (variable->getType()->isPointerType()) {
    if (!scope_.isLocal(variable) || !variable->hasLocalStorage() ||
        llvm::is_contained(variablesIn(initial), variable))
      throw Refusal{fmt::format("the pointer {} at line {} outlives the loops", name, line),
                    "Move its declaration before them.", "pointer"};
    scope_.walks().positions[variable] = {};
    if (initial && scope_.facts.neverChanges(variable) &&
        !variable->getType().isVolatileQualified())
      inlinePointer(variable, initial, scope_.facts.parent(variable->getInit()), reach);
    else if (initial)
      follow(variable, initial, nullptr, reach, inHeader);
    return false;
  }
  checkStorage(variable, reach);
  if (!initial)
    return false;
  if (!scope_.tracked(variable)) {
    noteEstimate(variable, reach);
    return true;
  }
  try {
    follow(variable, initial, nullptr, reach, inHeader, true);
  } catch (const NotAffine& cause) {
    if (canInline(variable, loops, reach))
      scope_.inlined[variable] = initial;
    else
      followOrGiveUp(variable, initial, nullptr, reach, cause, loops.empty() && !inHeader);
  }
  return false;
}

void Temporaries::noteEstimate(const VarDecl* variable, const isl::set& reach) {
  if (!scope_.controls(variable) || !scope_.facts.neverChanges(variable))
    return;
  const Expr* initial = initialiserOf(variable);
  pinPositions(initial, scope_, reach);
  if (const Polynomial estimate = estimateOf(initial, Evaluator(scope_, reach));
      hasUnknowns(estimate))
    scope_.walks().estimates[variable] = estimate;
}

void Temporaries::inlinePointer(const VarDecl* pointer, const Expr* value, const Stmt* statement,
                                const isl::set& reach) {
  pinPositions(value, scope_, reach, true);
  pointeeOf(value, Evaluator(scope_, reach));
  const Effects effects = effectsOf(value, scope_, reach);
  if (effects.touchesAnything || !effects.unknownCalls.empty() ||
      llvm::any_of(effects.references,
                   [](const Reference& one) { return one.kind != AccessKind::Read; }))
    throw Refusal{scope_.cite(value) + " has side effects while it computes a pointer",
                  "Give them a statement of their own.", "pointer"};
  Walks::Row row{pointer, {}, codeAfter(statement, scope_.facts)};
  for (const Reference& reference : effects.references) {
    row.reads.insert(reference.place.key());
    row.loads |= !reference.place.steps.empty();
  }
  row.loads |= llvm::any_of(descendants(value), [](const Stmt* node) {
    const auto* load = dyn_cast<CastExpr>(node);
    const VarDecl* variable = variableOf(load);
    return load && load->getCastKind() == CK_LValueToRValue &&
           (!variable || variable->hasGlobalStorage());
  });
  scope_.walks().rows.push_back(std::move(row));
  scope_.walks().positions.erase(pointer);
  scope_.inlined[pointer] = value;
}

/// As `row = table + at[i] * n`, if nothing but the rest of its block uses the pointer.
bool Temporaries::isOnlyValue(const BinaryOperator* assignment) const {
  const VarDecl* pointer = variableOf(assignment->getLHS());
  const Facts& facts = scope_.facts;
  if (!pointer || !isa<CompoundStmt>(facts.parent(assignment)) ||
      facts.liveAfter(scope_.items.back(), pointer) || pointer->getType().isVolatileQualified() ||
      (scope_.declared.contains(pointer) && pointer->hasInit()))
    return false;
  const std::set<const Stmt*> later = codeAfter(assignment, facts);
  return llvm::all_of(scope_.items, [&](const Stmt* item) {
    return llvm::all_of(descendants(item), [&](const Stmt* node) {
      if (variableOf(targetOf(node)) == pointer)
        return node == assignment;
      return variableOf(dyn_cast<DeclRefExpr>(node)) != pointer || later.contains(node) ||
             node == assignment->getLHS()->IgnoreParens();
    });
  });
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
    throw Refusal{what + " outlives the loops", "Move the declaration before them.", "declaration"};
  for (const ArrayType* array = context.getAsArrayType(variable->getType()); array;
       array = context.getAsArrayType(array->getElementType()))
    if (!extentOf(array, Evaluator(scope_, reach)))
      throw Refusal{what + " has a size that changes or is not affine",
                    "Declare it before the loops, with its largest size.", "declaration"};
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
  const VarDecl* variable = scope_.walks().fields.variableOf(targetOf(expr));
  const auto* plain = dyn_cast<BinaryOperator>(expr);
  const Expr* value = plain && plain->getOpcode() == BO_Assign ? plain->getRHS() : nullptr;
  const bool outsideLoops = loops.empty() && !inHeader;
  if (isMovingPointer(variable, scope_)) {
    if (mayCut_ && outsideLoops && !isSteppedIn(scope_.items, variable, false))
      throw Refusal{scope_.cite(expr) + " sets a pointer between loops", "Mark each nest alone.",
                    "pointer"};
    if (value && !outsideLoops && isOnlyValue(plain))
      inlinePointer(variable, value, expr, reach);
    else
      follow(variable, value, expr, reach, inHeader);
    return true;
  }
  if (!variable || !scope_.tracked(variable))
    return false;
  try {
    follow(variable, value, expr, reach, inHeader, true);
  } catch (const NotAffine& cause) {
    followOrGiveUp(variable, value, expr, reach, cause, outsideLoops);
  }
  return true;
}

void Temporaries::follow(const VarDecl* variable, const Expr* value, const Expr* assignment,
                         const isl::set& reach, bool inHeader, bool affine) {
  const auto* compound = dyn_cast_or_null<CompoundAssignOperator>(assignment);
  if (value || compound)
    pinPositions(value ? value : compound->getRHS(), scope_, reach);
  try {
    Evaluator evaluator(scope_, reach);
    if (inHeader && affine)
      evaluator.allowProducts();
    const Position position =
        !value ? valueAfter(assignment, evaluator)
        : !affine
            ? valueFor(variable, value, evaluator)
            : integerAt({{inHeader ? evaluator.unwrappedValue(value) : evaluator.value(value)}},
                        reach);
    if (affine && !affineValue(offsetOf(position)))
      throw NotAffine{scope_.cite(assignment) + " multiplies two variables",
                      "Use sums of iterators and sizes, with constant factors.", true};
    evaluator.commit();
    setPosition(variable, position, reach, scope_);
  } catch (const NotAffine&) {
    if (!variable->getType()->isPointerType())
      throw;
    losePosition(variable, scope_);
  }
}

void Temporaries::followOrGiveUp(const VarDecl* variable, const Expr* value, const Expr* assignment,
                                 const isl::set& reach, const NotAffine& cause, bool outsideLoops) {
  // A value that is computed once is a parameter of the region that follows it.
  if (mayCut_ && outsideLoops && scope_.facts.writes(variable).size() + variable->hasInit() == 1)
    throw Refusal{cause.cause, cause.advice, "bound"};
  if (isSteppedIn(scope_.items, variable, true))
    scope_.store(variable, cause);
  try {
    follow(variable, value, assignment, reach, false);
  } catch (const NotAffine& failure) {
    scope_.store(variable, failure);
  }
}

void Temporaries::set(const VarDecl* variable, const isl::pw_aff& value, const isl::set& where) {
  setPosition(variable, integerAt({{value}}, where), where, scope_);
}

void Temporaries::leave(const Stmt* loop, const Iterations& iterations,
                        const std::map<const VarDecl*, isl::pw_aff>& before, const isl::set& around,
                        Induction& induction) {
  const auto values = std::exchange(scope_.values, before);
  for (const auto& [variable, position] : induction.leave()) {
    if (const auto exit = iterations.exits.find(variable); exit != iterations.exits.end()) {
      const Polynomial value = {{exit->second}};
      setPosition(variable,
                  variable->getType()->isPointerType()
                      ? advanced(induction.startOf(variable), value)
                      : integerAt(value, around),
                  around, scope_);
    } else if (const Position known = restricted(position, iterations.domain); !known.empty()) {
      const isl::pw_aff last = lastOf(domainOf(known), iterations.symbol, iterations.iterator.step);
      setPosition(variable, substituted(known, iterations.symbol, last), last.domain(), scope_);
    }
  }
  for (const auto& [variable, value] : values) {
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
