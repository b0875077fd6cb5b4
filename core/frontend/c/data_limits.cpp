#include "core/frontend/c/data_limits.h"

#include "core/frontend/c/bodies.h"

#include <isl/map.h>

namespace espalier::c {
namespace {

class LimitReader {
public:
  LimitReader(const LoopParts& loop, const isl::set& reachable, Scope& scope, Iterations& result)
      : loop_(loop), scope_(scope), context_(scope.unit.context), result_(result),
        variable_(result.iterator.variable), step_(result.iterator.step),
        tested_(scope.values.at(variable_)), reachable_(reachable),
        knownStart_(result.bounds.empty()) {
    if (!variable_->getType()->isSignedIntegerOrEnumerationType() && !knownStart_)
      reachable_ = reachable_.intersect(tested_.ge_set(constant(0)));
    passing_ = reachable_;
  }

  void read() {
    if (loop_.testsLast)
      fail("follows a first iteration whose start is not known");
    for (const Expr* part : conjunctsOf(loop_.test)) {
      try {
        Evaluator evaluator = Evaluator(scope_, passing_).underData(limited_);
        evaluator.allowProducts();
        const isl::set holds = evaluator.truth(part);
        evaluator.commit(held(passing_), held(passing_));
        passing_ = passing_.intersect(holds).coalesce();
      } catch (const NotAffine&) {
        if (!addLimit(part))
          throw;
      }
    }
    checkOrder();
    checkRange();
    result_.domain = passing_;
  }

private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw NotAffine{scope_.cite(loop_.test) + " " + cause,
                    "Count upward by one, with a signed iterator, while it is below its bound."};
  }

  /// Those of the points at which the iterator's type holds its value.
  isl::set held(const isl::set& points) const {
    return points.intersect(scope_.inRange(tested_, variable_->getType()))
        .intersect(scope_.typeRanges());
  }

  espalier::Type typeOf(const Expr* expr) const {
    return valueTypeOf(expr->getType(), scope_.unit);
  }

  bool addLimit(const Expr* part) {
    const auto* comparison = dyn_cast<BinaryOperator>(part->IgnoreParenImpCasts());
    if (!comparison || !comparison->isComparisonOp())
      return false;
    const bool left = variableOf(comparison->getLHS()) == variable_;
    const Expr* own = left ? comparison->getLHS() : comparison->getRHS();
    const Expr* limit = left ? comparison->getRHS() : comparison->getLHS();
    if (variableOf(own) != variable_ || !limit->getType()->isIntegerType() ||
        context_.getIntWidth(limit->getType()) > longType().bits ||
        llvm::is_contained(variablesIn(limit), variable_))
      return false;
    BinaryOperatorKind kind = comparison->getOpcode();
    if (left != (step_ > 0))
      kind = BinaryOperator::reverseComparisonOp(kind);
    // A loop that starts past such a bound would overflow, or not end in a lifetime.
    if (kind == BO_NE && std::abs(step_) == 1 && (!wraps() || isWide()))
      kind = BO_LT;
    const espalier::Type type = typeOf(own->IgnoreParenImpCasts());
    const bool keepsValue =
        typeOf(own).holds(type) || held(passing_).is_subset(tested_.ge_set(constant(0)));
    if ((kind != BO_LT && kind != BO_LE) || !keepsValue)
      return false;
    stopsInRange_ |= kind == BO_LT && std::abs(step_) == 1 &&
                     type.holds(typeOf(limit->IgnoreParenImpCasts())) && typeOf(own).holds(type);
    result_.bounds.push_back(
        {kind == BO_LT ? DataBound::Kind::Exclusive : DataBound::Kind::Inclusive, limit});
    limited_ = true;
    return true;
  }

  bool wraps() const { return mayWrap(variable_->getType(), context_); }
  bool isWide() const { return context_.getIntWidth(variable_->getType()) >= longType().bits; }

  /// Wherever the loop starts, its iterations must be just the passing values from there on.
  void checkOrder() const {
    const isl::set fails = reachable_.subtract(passing_);
    const auto before = step_ > 0 ? isl_set_lex_lt_set : isl_set_lex_gt_set;
    if (!isl::manage(before(along(fails, result_.symbol).release(),
                            along(passing_, result_.symbol).release()))
             .is_empty())
      fail("can hold again after it has failed");
    if (!limited_ && !reachable_.project_out_param(result_.symbol)
                          .is_subset(fails.project_out_param(result_.symbol)))
      fail("may hold until the iterator overflows");
  }

  /// The model counts without wrapping, and generated code in a long.
  void checkRange() const {
    if (!wraps())
      return;
    // No loop gets from an affine start to 2^62, and no array has an element there.
    const bool stays = (knownStart_ && step_ > 0) || indexes();
    if (isWide() && !stays)
      fail("may count through values that a long cannot hold");
    if (stopsInRange_ || (isWide() && step_ > 0))
      return;
    const isl::pw_aff next = tested_.add(constant(step_));
    if (!held(passing_).is_subset(scope_.inRange(next, variable_->getType())))
      fail("may hold until the iterator wraps around");
  }

  bool indexes() const {
    return llvm::any_of(descendants(loop_.body), [&](const Stmt* node) {
      const auto* element = dyn_cast<ArraySubscriptExpr>(node);
      return element && variableOf(element->getIdx()) == variable_;
    });
  }

  const LoopParts& loop_;
  Scope& scope_;
  const ASTContext& context_;
  Iterations& result_;
  const VarDecl* variable_;
  long step_;
  isl::pw_aff tested_; ///< The iterator's value when the test begins.
  isl::set reachable_;
  isl::set passing_;
  bool knownStart_;
  bool limited_ = false;
  bool stopsInRange_ = false; ///< A limit ends the loop at a value of the iterator's type.
};

} // namespace

void boundByData(const LoopParts& loop, const isl::set& reachable, Scope& scope,
                 Iterations& iterations) {
  LimitReader(loop, reachable, scope, iterations).read();
}

} // namespace espalier::c
