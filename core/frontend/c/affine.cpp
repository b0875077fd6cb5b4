// C's operators on integers, and what must not wrap in them. affine_operands.cpp has their
// operands.

#include "core/frontend/c/affine.h"

#include "core/frontend/c/size_limits.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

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

} // namespace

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
