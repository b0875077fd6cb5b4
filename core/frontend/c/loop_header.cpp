#include "core/frontend/c/loop_header.h"

#include "core/frontend/c/refusal.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// `i++`, `i -= 2`, `i = i + B`. Throws Refusal if the step is no constant and `needed`.
std::optional<Counter> counterOf(const Expr* update, Evaluator evaluator, bool needed) {
  update = update->IgnoreParenCasts();
  const VarDecl* variable = variableOf(targetOf(update));
  if (!variable || !variable->getType()->isIntegerType())
    return std::nullopt;
  if (const auto* unary = dyn_cast<UnaryOperator>(update))
    return Counter{variable, unary->isIncrementOp() ? 1 : -1, update};
  const auto* assignment = cast<BinaryOperator>(update);
  BinaryOperatorKind kind = assignment->getOpcode();
  const Expr* amount = assignment->getRHS();
  if (const auto* sum = dyn_cast<BinaryOperator>(amount->IgnoreParenImpCasts());
      kind == BO_Assign && sum && sum->isAdditiveOp()) {
    const bool left = variableOf(sum->getLHS()) == variable;
    if (left || (sum->getOpcode() == BO_Add && variableOf(sum->getRHS()) == variable)) {
      kind = sum->getOpcode() == BO_Add ? BO_AddAssign : BO_SubAssign;
      amount = left ? sum->getRHS() : sum->getLHS();
    }
  }
  try {
    if (kind == BO_AddAssign || kind == BO_SubAssign) {
      const long step = constantOf(evaluator.value(amount)).value_or(0);
      evaluator.commit();
      if (step != 0)
        return Counter{variable, kind == BO_AddAssign ? step : -step, update};
    }
  } catch (const NotAffine&) { // NOLINT(bugprone-empty-catch): no constant either
  }
  if (!needed)
    return std::nullopt;
  throw Refusal{evaluator.scope().cite(update) + " does not step by a constant",
                "Add a number, a macro or a const variable to the iterator."};
}

/// The `i--` of a test `i-- > 0`, `i-- != 0` or `i--`.
const UnaryOperator* countdownIn(const Expr* test, const ASTContext& context) {
  test = test->IgnoreParenImpCasts();
  if (const auto* comparison = dyn_cast<BinaryOperator>(test))
    if ((comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_NE) &&
        constantOf(comparison->getRHS(), context) == 0)
      test = comparison->getLHS()->IgnoreParenImpCasts();
  const auto* unary = dyn_cast<UnaryOperator>(test);
  return unary && unary->getOpcode() == UO_PostDec && variableOf(unary->getSubExpr()) &&
                 unary->getType()->isIntegerType()
             ? unary
             : nullptr;
}

const Stmt* writeIn(const Stmt* code, const VarDecl* variable, const Stmt* except = nullptr) {
  for (const Stmt* node : descendants(code))
    if (node != except && variableOf(targetOf(node)) == variable)
      return node;
  return nullptr;
}

class HeaderReader {
public:
  HeaderReader(const ForStmt* loop, Scope& scope, const isl::set& around)
      : loop_(loop), scope_(scope), around_(around) {}

  Iterations read() {
    if (!loop_->getCond())
      throw Refusal{"the loop has no test", "Give it a bound: for (int i = 0; i < n; i++)."};
    countdown_ = loop_->getInc() ? nullptr : countdownIn(loop_->getCond(), scope_.unit.context);
    forgetChanging();
    findCounters();
    const auto& [variable, step, update] = result_.iterator;
    checkIterator();
    result_.symbol = freshIterator(islName(variable->getNameAsString()));
    const isl::pw_aff iterator = symbol(result_.symbol);
    const isl::pw_aff start = startOf(variable).sub(constant(countdown_ ? 1 : 0));
    const isl::pw_aff distance = step > 0 ? iterator.sub(start) : start.sub(iterator);
    const isl::pw_aff stride = constant(std::abs(step));
    const isl::set reachable = around_.intersect(distance.ge_set(constant(0)))
                                   .intersect(modulo(distance, stride).eq_set(constant(0)));
    scope_.values[variable] = iterator;
    for (const Counter& follower : followers_)
      scope_.values[follower.variable] =
          startOf(follower.variable).add(distance.div(stride).floor().mul(constant(follower.step)));
    try {
      bound(reachable);
    } catch (const NotAffine& failure) {
      throw Refusal{"its bound cannot be analysed: " + failure.cause, failure.advice};
    }
    return result_;
  }

private:
  /// What the loop writes has, when an iteration begins, a value from the one before.
  void forgetChanging() {
    before_ = scope_.values;
    for (const Stmt* part : {static_cast<const Stmt*>(loop_->getCond()),
                             static_cast<const Stmt*>(loop_->getInc()), loop_->getBody()})
      for (const Stmt* node : descendants(part))
        scope_.values.erase(variableOf(targetOf(node)));
  }

  isl::pw_aff startOf(const VarDecl* variable) {
    std::swap(before_, scope_.values);
    const isl::pw_aff start = scope_.valueOf(variable, around_);
    std::swap(before_, scope_.values);
    return start;
  }

  void findCounters() {
    if (countdown_)
      result_.iterator = {variableOf(countdown_->getSubExpr()), -1, countdown_};
    const std::vector<const VarDecl*> tested = variablesIn(loop_->getCond());
    for (const Expr* update :
         loop_->getInc() ? commaOperands(loop_->getInc()) : std::vector<const Expr*>()) {
      const VarDecl* target = variableOf(targetOf(update->IgnoreParenCasts()));
      const bool leads = !result_.iterator.variable && llvm::is_contained(tested, target);
      if (leads && !target->getType()->isIntegerType())
        throw Refusal{fmt::format("its iterator {} is not an integer", target->getNameAsString()),
                      "Count with an integer, and compute the value from it."};
      const std::optional<Counter> counter = counterOf(update, Evaluator(scope_, around_), leads);
      if (leads)
        result_.iterator = *counter;
      else if (counter && scope_.tracked(target) && !otherWrite(*counter))
        followers_.push_back(*counter);
      else
        result_.updates.push_back(update);
    }
    if (!result_.iterator.variable)
      throw Refusal{fmt::format("its test {} has no iterator that its third clause steps",
                                scope_.cite(loop_->getCond())),
                    "Write it as for (int i = 0; i < n; i++)."};
  }

  const Stmt* otherWrite(const Counter& counter) const {
    for (const Stmt* part : {static_cast<const Stmt*>(loop_->getCond()),
                             static_cast<const Stmt*>(loop_->getInc()), loop_->getBody()})
      if (const Stmt* write = writeIn(part, counter.variable, counter.update))
        return write;
    return nullptr;
  }

  void checkIterator() const {
    const VarDecl* variable = result_.iterator.variable;
    const std::string name = variable->getNameAsString();
    if (const Stmt* write = otherWrite(result_.iterator))
      throw Refusal{
          fmt::format("its iterator {} is changed at line {}", name, scope_.unit.line(write)),
          "Change the iterator in the loop's header only."};
    if (variable->getType().isVolatileQualified())
      throw Refusal{fmt::format("its iterator {} is volatile", name), "Count with a plain int."};
    if (scope_.tracked(variable))
      return;
    const auto stored = scope_.setbacks.stored.find(variable);
    if (stored != scope_.setbacks.stored.end() && stored->second)
      throw Refusal{
          fmt::format("the start of {} cannot be analysed: {}", name, stored->second->cause),
          stored->second->advice};
    throw Refusal{fmt::format("its iterator {} has a value from outside the loop's header, or is "
                              "also used as data",
                              name),
                  fmt::format("Give the loop an iterator of its own: for (int {} = ...", name)};
  }

  /// Finds which of the values that stepping reaches come before the test first fails.
  void bound(const isl::set& reachable) {
    const auto& [variable, step, update] = result_.iterator;
    const isl::pw_aff iterator = symbol(result_.symbol);
    Evaluator evaluator(scope_, reachable);
    evaluator.allowProducts();
    const isl::set passes = !countdown_      ? evaluator.truth(loop_->getCond())
                            : countsToZero() ? iterator.ne_set(constant(-1))
                                             : iterator.ge_set(constant(0));
    const isl::set fails = reachable.subtract(passes);
    const isl::pw_aff exit = firstOf(fails, result_.symbol, step);
    const isl::set earlier = step > 0 ? iterator.lt_set(exit) : iterator.gt_set(exit);
    const isl::set ends = exit.domain();
    if (!scope_.avoid(around_.subtract(ends), reachable.intersect(passes),
                      fmt::format("the loop at line {} ends", scope_.unit.line(loop_))))
      throw Refusal{fmt::format("its test {} holds until {} wraps around",
                                scope_.cite(loop_->getCond()), variable->getNameAsString()),
                    "Test the iterator against the bound that it moves towards."};
    // The test itself is the plainer description, where it says the same.
    const isl::set passing = reachable.intersect(passes);
    result_.domain = (passing.is_subset(earlier) ? passing : passing.intersect(earlier)).coalesce();
    const isl::set tested = result_.domain.unite(reachable.intersect(iterator.eq_set(exit)));
    followers_.push_back(result_.iterator);
    for (const Counter& counter : followers_) {
      const isl::pw_aff value = scope_.values.at(counter.variable);
      if (mayWrap(counter.variable->getType(), scope_.unit.context) &&
          (!countdown_ || scope_.facts.liveAfter(loop_, variable)))
        evaluator.require(value, counter.variable->getType(), counter.update);
      result_.exits[counter.variable] = substitute(value, result_.symbol, exit);
    }
    evaluator.commit(tested, result_.domain);
  }

  bool countsToZero() const {
    const auto* comparison = dyn_cast<BinaryOperator>(loop_->getCond()->IgnoreParenImpCasts());
    return !comparison || comparison->getOpcode() == BO_NE;
  }

  const ForStmt* loop_;
  Scope& scope_;
  isl::set around_;
  std::map<const VarDecl*, isl::pw_aff> before_;
  const UnaryOperator* countdown_ = nullptr;
  std::vector<Counter> followers_;
  Iterations result_;
};

} // namespace

Iterations enterLoop(const ForStmt* loop, Scope& scope, const isl::set& around) {
  return HeaderReader(loop, scope, around).read();
}

} // namespace espalier::c
