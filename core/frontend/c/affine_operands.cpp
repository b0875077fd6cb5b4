// The values of variables, of places in memory and of calls. affine.cpp has the operators.

#include "core/frontend/c/affine.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/calls.h"
#include "core/frontend/c/place.h"
#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/walks.h"
#include "core/model/expr_text.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The expression of a function that consists of `return`, or null.
const Expr* soleResult(const FunctionDecl* function) {
  const auto* body = dyn_cast<CompoundStmt>(function->getBody());
  const auto* only = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  return only ? only->getRetValue() : nullptr;
}

/// A loop that is one statement, and that steps the variable; or null.
const Stmt* loopThatCounts(const VarDecl* variable, const Scope& scope) {
  if (!scope.written.contains(variable))
    return nullptr;
  for (const Stmt* write : scope.facts.writes(variable))
    for (const Stmt* node = write; node; node = scope.facts.parent(node))
      if (isa<UnaryOperator, CompoundAssignOperator>(write) &&
          scope.setbacks.summarised.contains(node))
        return node;
  return nullptr;
}

} // namespace

const FunctionDecl* Frame::definitionFor(const CallExpr* call, const Frame* caller) {
  const FunctionDecl* callee = call->getDirectCallee();
  const FunctionDecl* function = callee ? callee->getDefinition() : nullptr;
  if (!function || !function->hasBody() || function->isVariadic() || function->isWeak() ||
      function->getNumParams() != call->getNumArgs())
    return nullptr;
  for (; caller; caller = caller->caller)
    if (caller->function == function)
      return nullptr;
  return function;
}

Evaluator Evaluator::entering(const CallExpr* call, const FunctionDecl* function) const {
  Evaluator callee = *this;
  callee.frame_ = &notes_->frames.emplace_back(Frame{call, function, frame_});
  return callee;
}

std::optional<Evaluator::Meaning> Evaluator::meaningOf(const Expr* expr) const {
  if (const auto* call = dyn_cast<CallExpr>(expr)) {
    const FunctionDecl* function = Frame::definitionFor(call, frame_);
    if (!function || !soleResult(function) || ++notes_->calls > limits::calls)
      return std::nullopt;
    return Meaning{soleResult(function), entering(call, function)};
  }
  const VarDecl* name = variableOf(expr);
  if (!name)
    return std::nullopt;
  if (isa<ParmVarDecl>(name) && scope_->isInternal(name))
    return scope_->facts.neverChanges(name) ? startOf(expr) : std::nullopt;
  const Expr* definition = scope_->definitionOf(name);
  return definition ? std::optional(Meaning{definition, *this}) : std::nullopt;
}

std::optional<Evaluator::Meaning> Evaluator::startOf(const Expr* name) const {
  const VarDecl* variable = variableOf(name);
  if (!variable || !scope_->isInternal(variable))
    return std::nullopt;
  if (const auto* parameter = dyn_cast<ParmVarDecl>(variable)) {
    if (!frame_ || parameter->getDeclContext() != frame_->function)
      return std::nullopt;
    Evaluator caller = *this;
    caller.frame_ = frame_->caller;
    return Meaning{frame_->call->getArg(parameter->getFunctionScopeIndex()), caller};
  }
  const Expr* initial = initialiserOf(variable);
  return initial && !llvm::is_contained(variablesIn(initial), variable)
             ? std::optional(Meaning{initial, *this})
             : std::nullopt;
}

isl::pw_aff Evaluator::variable(const Expr* name) {
  const VarDecl* variable = variableOf(name);
  if (variable->getType().isVolatileQualified())
    fail(name, "is volatile", "Copy it to a plain variable before the loops.");
  if (const std::optional<isl::pw_aff> value = walked(name))
    return *value;
  if (std::optional<Meaning> meaning = meaningOf(name))
    return meaning->evaluator.value(meaning->expr);
  if (frame_ && variable->hasGlobalStorage() && !isTable(variable) && !canName(variable, *scope_))
    fail(name, "is a variable that the region cannot name", "Pass it as an argument.");
  if (const auto range = scope_->ranged.find(variable); range != scope_->ranged.end())
    return range->second;
  if (scope_->tracked(variable))
    return scope_->valueOf(variable, domain_);
  const Expr* initial = variable->getType().isConstQualified() && !isa<ParmVarDecl>(variable)
                            ? initialiserOf(variable)
                            : nullptr;
  if (Expr::EvalResult folded; initial && initial->EvaluateAsInt(folded, scope_->unit.context) &&
                               folded.Val.getInt().tryExtValue()) {
    notes_->read.push_back(initial);
    return constant(folded.Val.getInt().getExtValue());
  }
  if (const auto stored = scope_->setbacks.stored.find(variable);
      stored != scope_->setbacks.stored.end() && stored->second)
    throw NotAffine(*stored->second);
  if (const Stmt* loop = loopThatCounts(variable, *scope_))
    failToFollow(name, fmt::format("is counted by the loop at line {}", scope_->unit.line(loop)),
                 "Compute it from the iterators, or set it before the loops.");
  if (const auto write = scope_->written.find(variable); write != scope_->written.end())
    fail(name, fmt::format("is changed at line {}", scope_->unit.line(write->second)),
         "Compute it from the iterators, or set it before the loops.");
  if (scope_->isInternal(variable))
    failToFollow(name, "changes within one statement", "Compute it from the iterators.");
  if (scope_->setbacks.changing.contains({variable}))
    fail(name, "is changed by the loops", "Copy it to another variable before the loops.");
  return scope_->parameter({variable}, variable->getNameAsString(),
                           variableCode(variable, scope_->unit), variable->getType());
}

/// The value of a variable, or of a change to it, if that has a position.
std::optional<isl::pw_aff> Evaluator::walked(const Expr* expr) {
  const std::optional<Position> position = positionAt(expr, *this);
  if (!position)
    return std::nullopt;
  const std::optional<isl::pw_aff> value = affineValue(offsetOf(*position));
  if (!value)
    failToFollow(expr, "multiplies two variables");
  if (mayWrap(expr->getType(), scope_->unit.context))
    require(*value, expr->getType(), expr);
  return value;
}

/// How far the left of two pointers is past the right.
isl::pw_aff Evaluator::distance(const BinaryOperator* operation) {
  const std::optional<Polynomial> sum =
      distanceBetween(operation->getLHS(), operation->getRHS(), *this, products_);
  if (!sum)
    fail(operation, "is not about two places in one array", computeBefore);
  const Polynomial plain = simplified(*sum, domain_);
  const std::optional<isl::pw_aff> value =
      products_ ? valueWithProducts(plain, *scope_) : affineValue(plain);
  if (!value)
    failToFollow(operation, "multiplies two variables");
  return *value;
}

isl::pw_aff Evaluator::loaded(const Expr* object) {
  if (Expr::EvalResult folded;
      object->EvaluateAsInt(folded, scope_->unit.context) && folded.Val.getInt().tryExtValue())
    return constant(folded.Val.getInt().getExtValue());
  const std::optional<Place> place = findPlace(object, *this);
  const std::optional<Code> code = place ? place->fixedCode(scope_->unit) : std::nullopt;
  if (!code || scope_->isInternal(place->root) || scope_->declared.contains(place->root) ||
      isTable(place->root) || object->getType().isVolatileQualified() ||
      (frame_ && place->root->hasGlobalStorage() && !canName(place->root, *scope_)))
    fail(object, "depends on data", "Bounds must follow from iterators and fixed sizes alone.");
  if (scope_->setbacks.changing.contains(place->key()))
    fail(object, "may be changed by the loops", "Copy it to a variable before the loops.");
  isl::pw_aff result =
      scope_->parameter(place->key(), plainName(toC(*code)), *code, object->getType());
  if (!pointersOn(*code).empty())
    scope_->noteRead(result, domain_, !underData_);
  return result;
}

isl::pw_aff Evaluator::called(const CallExpr* call) {
  switch (call->getBuiltinCallee()) {
  case Builtin::BI__builtin_expect:
    return value(call->getArg(0));
  case Builtin::BIabs:
  case Builtin::BIlabs:
  case Builtin::BIllabs: {
    const isl::pw_aff operand = value(call->getArg(0));
    return operand.max(operand.neg());
  }
  default:
    break;
  }
  const FunctionDecl* function = Frame::definitionFor(call, frame_);
  if (!function || ++notes_->calls > limits::calls)
    fail(call, "calls a function", computeBefore);
  // The function need not use an argument, whose effects would then go unseen.
  for (const Expr* argument : call->arguments())
    if (llvm::any_of(descendants(argument), targetOf))
      fail(argument, "changes a variable", "Give the change a statement of its own.");
    else if (argument->HasSideEffects(scope_->unit.context))
      value(argument);
  return entering(call, function).returned({function->getBody()}, call);
}

isl::pw_aff Evaluator::returned(std::vector<const Stmt*> statements, const Expr* whole) {
  while (!statements.empty() && ++notes_->calls <= limits::calls) {
    const Stmt* first = statements.front();
    statements.erase(statements.begin());
    if (!first || isa<NullStmt>(first))
      continue;
    if (const auto* block = dyn_cast<CompoundStmt>(first)) {
      statements.insert(statements.begin(), block->body_begin(), block->body_end());
    } else if (const auto* branch = dyn_cast<IfStmt>(first)) {
      const isl::set holds = truth(branch->getCond());
      statements.insert(statements.begin(), branch->getThen());
      const isl::pw_aff then = where(holds).returned(statements, whole);
      statements.front() = branch->getElse();
      return choose(holds, then, where(holds.complement()).returned(statements, whole));
    } else if (isa<DeclStmt>(first)) {
      for (const VarDecl* local : declaredBy(first)) {
        scope_->internal.insert(local);
        if (local->hasInit())
          value(initialiserOf(local));
      }
    } else if (const auto* result = dyn_cast<ReturnStmt>(first);
               result && result->getRetValue() && isa<CallExpr>(whole)) {
      return value(result->getRetValue());
    } else if (isa<Expr>(first) && isa<StmtExpr>(whole) && statements.empty()) {
      return value(cast<Expr>(first));
    } else {
      break;
    }
  }
  fail(whole, "does more than compute an affine value", computeBefore);
}

} // namespace espalier::c
