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

constexpr const char* computeBefore = "Compute it into a variable before the loops.";

isl::pw_aff indicator(const isl::set& condition) {
  return choose(condition, constant(1), constant(0));
}

bool wraps(QualType type) {
  return !type->isSignedIntegerOrEnumerationType();
}

/// Whether it is such as `(i < n) & (j < m)`.
bool joinsTruths(const BinaryOperator* operation) {
  return (operation->getOpcode() == BO_And || operation->getOpcode() == BO_Or) &&
         operation->isKnownToHaveBooleanValue();
}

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

Evaluator::Evaluator(Scope& scope, isl::set domain, const Frame* frame)
    : scope_(&scope), domain_(domain), frame_(frame) {}

isl::pw_aff Evaluator::value(const Expr* expr) {
  const Residue result = residue(expr);
  notes_->read.push_back(expr);
  if (result.exact)
    return result.value;
  // Types below int are there to wrap; wider ones seldom do, and are assumed not to.
  const QualType type = expr->getType();
  const ASTContext& context = scope_->unit.context;
  const unsigned width = context.getIntWidth(type);
  if (width >= context.getIntWidth(context.IntTy) ||
      domain_.intersect(scope_->typeRanges()).is_subset(scope_->inRange(result.value, type))) {
    require(result.value, type, expr);
    return result.value;
  }
  const isl::pw_aff bias = wraps(type) ? constant(0) : powerOfTwo(width - 1);
  return modulo(result.value.add(bias), powerOfTwo(width)).sub(bias);
}

isl::pw_aff Evaluator::unwrappedValue(const Expr* expr) {
  const Residue result = residue(expr);
  notes_->read.push_back(expr);
  if (!result.exact)
    require(result.value, expr->getType(), expr);
  return result.value;
}

void Evaluator::require(const isl::pw_aff& value, QualType type, const Expr* expr) {
  notes_->wraps.push_back({domain_.subtract(scope_->inRange(value, type)), expr});
}

void Evaluator::commit(const isl::set& points, const isl::set& runs) {
  const std::vector<Premise> before = scope_->premises;
  for (const Wrap& wrap : std::exchange(notes_->wraps, {})) {
    if (scope_->avoid(wrap.where.intersect(points), runs,
                      scope_->cite(wrap.expr) + " does not wrap around"))
      continue;
    scope_->premises = before;
    failToFollow(wrap.expr, "wraps around",
                 "Use a signed type that is wide enough, such as int or long.");
  }
  scope_->modelled.insert(notes_->read.begin(), notes_->read.end());
}

isl::set Evaluator::truth(const Expr* expr) {
  expr = expr->IgnoreParens();
  const auto* operation = dyn_cast<BinaryOperator>(expr);
  const auto* negation = dyn_cast<UnaryOperator>(expr);
  notes_->read.push_back(expr);
  isl::set result;
  if (negation && negation->getOpcode() == UO_LNot) {
    result = truth(negation->getSubExpr()).complement();
  } else if (operation && operation->isLogicalOp()) {
    const isl::set left = truth(operation->getLHS());
    result = operation->getOpcode() == BO_LAnd
                 ? left.intersect(where(left).truth(operation->getRHS()))
                 : left.unite(where(left.complement()).truth(operation->getRHS()));
  } else if (operation && joinsTruths(operation)) {
    const isl::set left = truth(operation->getLHS());
    const isl::set right = truth(operation->getRHS());
    result = operation->getOpcode() == BO_And ? left.intersect(right) : left.unite(right);
  } else if (operation && operation->isComparisonOp()) {
    result = compared(operation);
  } else {
    result = value(expr).ne_set(constant(0));
  }
  result = result.coalesce();
  if (isl_set_n_basic_set(result.get()) > limits::cases)
    failToFollow(expr, fmt::format("has more than {} cases", limits::cases));
  return result;
}

isl::set Evaluator::compared(const BinaryOperator* comparison) {
  const bool pointers = comparison->getLHS()->getType()->isPointerType();
  const isl::pw_aff left = pointers ? distance(comparison) : value(comparison->getLHS());
  const isl::pw_aff right = pointers ? constant(0) : value(comparison->getRHS());
  switch (comparison->getOpcode()) {
  case BO_LT:
    return left.lt_set(right);
  case BO_LE:
    return left.le_set(right);
  case BO_GT:
    return left.gt_set(right);
  case BO_GE:
    return left.ge_set(right);
  case BO_EQ:
    return left.eq_set(right);
  default:
    return left.ne_set(right);
  }
}

Outcomes Evaluator::outcomes(const Expr* expr) const {
  expr = expr->IgnoreParens();
  if (const auto* negation = dyn_cast<UnaryOperator>(expr);
      negation && negation->getOpcode() == UO_LNot) {
    const Outcomes inner = outcomes(negation->getSubExpr());
    return {inner.fails, inner.holds};
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(expr);
      operation && operation->isLogicalOp()) {
    const bool both = operation->getOpcode() == BO_LAnd;
    const Outcomes left = outcomes(operation->getLHS());
    const Outcomes right = where(both ? left.holds : left.fails)
                               .underData(!left.holds.is_disjoint(left.fails))
                               .outcomes(operation->getRHS());
    return both ? Outcomes{right.holds, left.fails.unite(right.fails).coalesce()}
                : Outcomes{left.holds.unite(right.holds).coalesce(), right.fails};
  }
  try {
    Evaluator own = apart();
    const isl::set holds = own.truth(expr);
    own.commit();
    return {domain_.intersect(holds), domain_.subtract(holds)};
  } catch (const NotAffine&) {
    return {domain_, domain_};
  }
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

Evaluator::Residue Evaluator::residue(const Expr* expr) {
  expr = expr->IgnoreParens();
  if (!expr->getType()->isIntegerType())
    fail(expr, "is not an integer", "Count with an integer, and compute other values from it.");
  Residue result;
  if (const auto number = expr->getIntegerConstantExpr(scope_->unit.context);
      number && number->getBitWidth() <= 64) {
    const std::optional<long> exact = number->tryExtValue();
    result = {constant(exact.value_or(number->getSExtValue())), exact.has_value()};
  } else if (const auto moved = targetOf(expr) ? walked(expr) : std::nullopt) {
    result = {*moved};
  } else if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
    result = converted(conversion);
  } else if (const auto* one = dyn_cast<UnaryOperator>(expr)) {
    result = unary(one);
  } else if (const auto* two = dyn_cast<BinaryOperator>(expr)) {
    result = binary(two);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(expr)) {
    const isl::set holds = truth(choice->getCond());
    result = {choose(holds, where(holds).value(choice->getTrueExpr()),
                     where(holds.complement()).value(choice->getFalseExpr()))};
  } else if (const auto* call = dyn_cast<CallExpr>(expr)) {
    result = {called(call)};
  } else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr);
             size && size->getKind() == UETT_SizeOf) {
    result = {sizeOf(size->getTypeOfArgument(), expr)};
  } else if (const auto* block = dyn_cast<StmtExpr>(expr)) {
    result = {returned({block->getSubStmt()}, expr)};
  } else {
    fail(expr, "is not affine");
  }
  if (isl_pw_aff_n_piece(result.value.get()) > limits::cases)
    failToFollow(expr, fmt::format("has more than {} cases", limits::cases));
  return result;
}

Evaluator::Residue Evaluator::converted(const CastExpr* conversion) {
  const Expr* operand = conversion->getSubExpr();
  switch (conversion->getCastKind()) {
  case CK_LValueToRValue:
    return {variableOf(operand) ? variable(operand) : loaded(operand)};
  case CK_NoOp:
    return residue(operand);
  case CK_IntegralToBoolean:
    return {indicator(truth(operand))};
  case CK_IntegralCast:
    break;
  default:
    fail(operand, "is not an integer", computeBefore);
  }
  const unsigned from = scope_->unit.context.getIntWidth(operand->getType());
  const unsigned to = scope_->unit.context.getIntWidth(conversion->getType());
  if (to > from)
    return {value(operand), wraps(operand->getType()) || !wraps(conversion->getType())};
  const Residue inner = residue(operand);
  return {inner.value,
          inner.exact && to == from && wraps(operand->getType()) == wraps(conversion->getType())};
}

Evaluator::Residue Evaluator::unary(const UnaryOperator* operation) {
  const Expr* operand = operation->getSubExpr();
  const bool exact = !overflowWraps(operation);
  if (scope_->stepped.contains(operation))
    return {variable(operand).add(constant(operation->isPostfix()       ? 0
                                           : operation->isIncrementOp() ? 1
                                                                        : -1))};
  switch (operation->getOpcode()) {
  case UO_Plus:
    return residue(operand);
  case UO_Minus:
    return {operandOf(operation, operand).neg(), exact};
  case UO_Not:
    return {constant(-1).sub(operandOf(operation, operand)), exact};
  case UO_LNot:
    return {indicator(truth(operation))};
  default:
    fail(operation, "changes a variable", "Give the change a statement of its own.");
  }
}

bool Evaluator::overflowWraps(const Expr* operation) const {
  return mayWrap(operation->getType(), scope_->unit.context);
}

isl::pw_aff Evaluator::operandOf(const Expr* operation, const Expr* operand) {
  return overflowWraps(operation) ? residue(operand).value : value(operand);
}

Evaluator::Residue Evaluator::binary(const BinaryOperator* operation) {
  if (operation->isComparisonOp() || operation->isLogicalOp() || joinsTruths(operation))
    return {indicator(truth(operation))};
  if (operation->isAssignmentOp() || operation->isCommaOp())
    fail(operation, "changes a variable", "Give the change a statement of its own.");
  if (operation->getLHS()->getType()->isPointerType())
    return {distance(operation)};
  if (!operation->isAdditiveOp() && operation->getOpcode() != BO_Mul)
    return withConstant(operation);
  const isl::pw_aff left = operandOf(operation, operation->getLHS());
  const isl::pw_aff right = operandOf(operation, operation->getRHS());
  const bool exact = !overflowWraps(operation);
  if (operation->isAdditiveOp())
    return {operation->getOpcode() == BO_Add ? left.add(right) : left.sub(right), exact};
  if (left.is_cst() || right.is_cst())
    return {left.mul(right), exact};
  if (const auto product =
          products_ ? scope_->product(left, right, operation->getType()) : std::nullopt)
    return {*product};
  failToFollow(operation, "multiplies two variables",
               varies(left) || varies(right) ? "" : computeBefore);
}

Evaluator::Residue Evaluator::withConstant(const BinaryOperator* operation) {
  const isl::pw_aff left = value(operation->getLHS());
  const std::optional<long> right = constantOf(value(operation->getRHS()));
  if (!right)
    failToFollow(operation,
                 fmt::format("has a variable to the right of {}", operation->getOpcodeStr().str()),
                 varies(left) ? "Make that a constant." : computeBefore);
  const BinaryOperatorKind kind = operation->getOpcode();
  if ((kind == BO_Div || kind == BO_Rem) && *right != 0) {
    const isl::pw_aff divisor = constant(*right < 0 ? -*right : *right);
    const isl::pw_aff quotient = left.tdiv_q(divisor).gist(domain_);
    return {kind == BO_Rem ? left.sub(quotient.mul(divisor))
            : *right < 0   ? quotient.neg()
                           : quotient};
  }
  if (operation->isShiftOp() && *right >= 0 && *right < 64)
    return kind == BO_Shr ? Residue{left.div(powerOfTwo(*right)).floor()}
                          : Residue{left.mul(powerOfTwo(*right)), !overflowWraps(operation)};
  if (kind == BO_Xor && *right == 1)
    return {withLowBitFlipped(left)};
  // A mask of the low bits, or of all but those.
  const unsigned width = scope_->unit.context.getIntWidth(operation->getType());
  const uint64_t cleared = ~static_cast<uint64_t>(*right) & llvm::maskTrailingOnes<uint64_t>(width);
  if (kind == BO_And && *right > 0 && llvm::isMask_64(*right))
    return {modulo(left, powerOfTwo(llvm::popcount<uint64_t>(*right)))};
  if (kind == BO_And && llvm::isMask_64(cleared))
    return {left.sub(modulo(left, powerOfTwo(llvm::popcount(cleared))))};
  failToFollow(operation, "is not affine", varies(left) ? "" : computeBefore);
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

isl::pw_aff Evaluator::sizeOf(QualType type, const Expr* expr) {
  const ASTContext& context = scope_->unit.context;
  const ArrayType* array = context.getAsArrayType(type);
  if (!array)
    return constant(context.getTypeSizeInChars(type).getQuantity());
  const std::optional<isl::pw_aff> count = extentOf(array, *this);
  const isl::pw_aff each = sizeOf(array->getElementType(), expr);
  if (!count || (!count->is_cst() && !each.is_cst()))
    failToFollow(expr, "multiplies two variables", computeBefore);
  return count->mul(each);
}

Evaluator Evaluator::where(const isl::set& condition) const {
  Evaluator narrowed = *this;
  narrowed.domain_ = domain_.intersect(condition);
  return narrowed;
}

Evaluator Evaluator::underData(bool is) const {
  Evaluator inside = *this;
  inside.underData_ |= is;
  return inside;
}

Evaluator Evaluator::entering(const CallExpr* call, const FunctionDecl* function) const {
  Evaluator callee = *this;
  callee.frame_ = &notes_->frames.emplace_back(Frame{call, function, frame_});
  return callee;
}

void Evaluator::fail(const Expr* expr, const std::string& cause, const std::string& advice) const {
  throw NotAffine{scope_->cite(expr) + " " + cause,
                  advice.empty() ? "Use sums of iterators and sizes, with constant factors."
                                 : advice};
}

void Evaluator::failToFollow(const Expr* expr, const std::string& cause,
                             const std::string& advice) const {
  try {
    fail(expr, cause, advice);
  } catch (NotAffine& failure) {
    failure.obscure = true;
    throw;
  }
}

std::optional<isl::pw_aff> extentOf(const ArrayType* type, const Evaluator& around) {
  if (const auto* fixed = dyn_cast<ConstantArrayType>(type))
    return constant(fixed->getSExtSize());
  const auto* sized = dyn_cast<VariableArrayType>(type);
  if (!sized || !sized->getSizeExpr() || around.scope().changesAfter(sized->getSizeExpr()))
    return std::nullopt;
  try {
    Evaluator evaluator = around.apart();
    const isl::pw_aff extent = evaluator.unwrappedValue(sized->getSizeExpr());
    return varies(extent) ? std::nullopt : std::optional(extent);
  } catch (const NotAffine&) {
    return std::nullopt;
  }
}

} // namespace espalier::c
