#include "core/frontend/c/loop_header.h"

#include "core/frontend/c/data_limits.h"
#include "core/frontend/c/refusal.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// What an assignment such as `i -= B` or `i = i + B` adds to its variable, or takes from it.
struct Amount {
  const Expr* value = nullptr;
  bool adds = true;
};

std::optional<Amount> amountOf(const BinaryOperator* assignment) {
  const VarDecl* variable = variableOf(assignment->getLHS());
  const BinaryOperatorKind kind = assignment->getOpcode();
  if (kind == BO_AddAssign || kind == BO_SubAssign)
    return Amount{assignment->getRHS(), kind == BO_AddAssign};
  const auto* sum = dyn_cast<BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts());
  if (kind != BO_Assign || !sum || !sum->isAdditiveOp())
    return std::nullopt;
  if (variableOf(sum->getLHS()) == variable)
    return Amount{sum->getRHS(), sum->getOpcode() == BO_Add};
  if (sum->getOpcode() == BO_Add && variableOf(sum->getRHS()) == variable)
    return Amount{sum->getLHS()};
  return std::nullopt;
}

class HeaderReader {
public:
  HeaderReader(const LoopParts& loop, Scope& scope, const isl::set& around, const Expr* start,
               const Induction& induction)
      : loop_(loop), scope_(scope), around_(around), start_(start), induction_(induction) {}

  Iterations read() {
    if (!loop_.test)
      throw Refusal{"the loop has no test", "Give it a bound: for (int i = 0; i < n; i++).",
                    "loop-form"};
    before_ = scope_.values;
    // What the loop writes has, when an iteration begins, a value from the one before.
    for (const VarDecl* variable : loop_.changing())
      scope_.values.erase(variable);
    findIterator();
    checkIterator();
    findFollowers();
    const auto& [variable, step, update] = result_.iterator;
    result_.symbol = freshIterator(islName(iteratorCode(variable, scope_).text));
    const isl::pw_aff iterator = symbol(result_.symbol);
    const isl::set reachable = start_ ? around_ : stepFromStart();
    // A test that steps the iterator sees the value from before that.
    give(variable, iterator.sub(constant(stepsInTest() ? step : 0)));
    if (stepsInTest())
      scope_.stepped.insert(update);
    try {
      bound(reachable);
    } catch (const NotAffine& failure) {
      throw Refusal{"its bound cannot be analysed: " + failure.cause, failure.advice, "bound"};
    }
    scope_.stepped.erase(update);
    give(variable, iterator);
    if (stride_)
      takeStride();
    return result_;
  }

private:
  /// Whether it has a position, and not just a value.
  bool walks(const VarDecl* variable) const {
    return isPointer(variable) || scope_.walks().fromEntry.contains(variable);
  }

  void give(const VarDecl* counter, const isl::pw_aff& value) {
    counters_[counter] = value;
    if (!walks(counter))
      scope_.values[counter] = value;
    else if (isPointer(counter))
      setPosition(counter, advanced(induction_.startOf(counter), {{value}}), around_, scope_);
    else
      setPosition(counter, integerAt({{value}}, around_), around_, scope_);
  }

  /// The counter for an update whose amount is affine, but no constant.
  std::optional<Counter> stridedCounter(const Expr* update) {
    const auto* assignment = dyn_cast<BinaryOperator>(update);
    const std::optional<Amount> amount =
        assignment && !start_ ? amountOf(assignment) : std::nullopt;
    if (!amount)
      return std::nullopt;
    try {
      Evaluator evaluator(scope_, around_);
      evaluator.allowProducts();
      stride_ = evaluator.value(amount->value);
      evaluator.commit();
      return Counter{variableOf(targetOf(update)), amount->adds ? 1 : -1, update};
    } catch (const NotAffine&) {
      return std::nullopt;
    }
  }

  void takeStride() {
    const auto& [variable, step, update] = result_.iterator;
    const isl::set& domain = result_.domain;
    const isl::pw_aff iterator = symbol(result_.symbol);
    const isl::pw_aff next = iterator.add(stride_->mul(constant(step)));
    const bool wraps = !isPointer(variable) && mayWrap(variable->getType(), scope_.unit.context);
    if (!scope_.avoid(domain.intersect(stride_->le_set(constant(0))), domain,
                      fmt::format("the step of {} is positive", variable->getNameAsString())) ||
        (wraps && !scope_.avoid(domain.subtract(scope_.inRange(next, variable->getType())), domain,
                                scope_.cite(update) + " does not wrap around")))
      throw Refusal{scope_.cite(update) + " does not lead towards the loop's end",
                    "Add a positive amount to the iterator, or subtract one.", "step"};
    result_.stride = {iterator.sub(first()).mul(constant(step)), *stride_};
  }

  isl::pw_aff startOf(const VarDecl* variable) {
    if (isPointer(variable))
      return constant(0);
    if (walks(variable))
      return *affineValue(offsetOf(induction_.startOf(variable)));
    std::swap(before_, scope_.values);
    const isl::pw_aff start = scope_.valueOf(variable, around_);
    std::swap(before_, scope_.values);
    return start;
  }

  bool stepsInTest() const {
    return llvm::is_contained(descendants(loop_.test), result_.iterator.update);
  }

  void findIterator() {
    const Expr* update = iteratorUpdate(loop_);
    if (!update)
      throw Refusal{fmt::format("its test {} has no iterator that each iteration steps",
                                scope_.cite(loop_.test)),
                    "Write it as for (int i = 0; i < n; i++).", "loop-form"};
    const VarDecl* variable = variableOf(targetOf(update));
    if (!variable->getType()->isIntegerType() && !isPointer(variable))
      throw Refusal{fmt::format("its iterator {} is not an integer", variable->getNameAsString()),
                    "Count with an integer, and compute the value from it.", "loop-form"};
    std::optional<Counter> counter = counterOf(update, Evaluator(scope_, around_));
    if (!counter)
      counter = stridedCounter(update);
    if (!counter)
      throw Refusal{scope_.cite(update) + " does not step by a fixed amount",
                    "Add a number or a size to the iterator.", "step"};
    result_.iterator = *counter;
    result_.body = loop_.items();
    if (const auto* last =
            dyn_cast_or_null<Expr>(result_.body.empty() ? nullptr : result_.body.back());
        last && last->IgnoreParenCasts() == update)
      result_.body.pop_back();
  }

  /// The other counters. One that the body steps keeps that statement, which Temporaries follows.
  void findFollowers() {
    const auto follows = [&](const Expr* update) {
      // A step that changes with the loop is none, and its variables have no values yet.
      if (llvm::any_of(variablesIn(update), [&](const VarDecl* variable) {
            return variable != variableOf(targetOf(update->IgnoreParenCasts())) &&
                   scope_.tracked(variable) &&
                   (variable == result_.iterator.variable || !loop_.writes(variable).empty());
          }))
        return false;
      const std::optional<Counter> counter = counterOf(update, Evaluator(scope_, around_));
      const bool fits = counter && !start_ && !stride_ &&
                        (scope_.tracked(counter->variable) ||
                         (isMovingPointer(counter->variable, scope_) &&
                          llvm::is_contained(variablesIn(loop_.test), counter->variable))) &&
                        loop_.writes(counter->variable).size() == 1;
      if (fits)
        followers_.push_back(*counter);
      return fits;
    };
    for (const Expr* update :
         loop_.increment ? commaOperands(loop_.increment) : std::vector<const Expr*>())
      if (update->IgnoreParenCasts() != result_.iterator.update && !follows(update))
        result_.updates.push_back(update);
    for (const Expr* statement : surelyRun(loop_))
      for (const Expr* update : movesIn(statement))
        if (const VarDecl* target = variableOf(targetOf(update));
            target != result_.iterator.variable &&
            (isPointer(target) ||
             (before_.contains(target) && !mayWrap(target->getType(), scope_.unit.context))))
          follows(update);
  }

  void checkIterator() const {
    const VarDecl* variable = result_.iterator.variable;
    const Expr* update = result_.iterator.update;
    const std::string name = variable->getNameAsString();
    for (const Stmt* write : loop_.writes(variable))
      if (write != update || (!walks(variable) && isCopiedBefore(update)))
        throw Refusal{
            fmt::format("its iterator {} is changed at line {}", name, scope_.unit.line(write)),
            "Change the iterator in the loop's header only.", "loop-form"};
    if (variable->getType().isVolatileQualified())
      throw Refusal{fmt::format("its iterator {} is volatile", name), "Count with a plain int.",
                    "volatile"};
    if (scope_.tracked(variable) || isMovingPointer(variable, scope_))
      return;
    const auto stored = scope_.setbacks.stored.find(variable);
    if (stored != scope_.setbacks.stored.end() && stored->second)
      throw Refusal{
          fmt::format("the start of {} cannot be analysed: {}", name, stored->second->cause),
          stored->second->advice, "bound"};
    throw Refusal{fmt::format("its iterator {} has a value from outside the loop's header, or is "
                              "also used as data",
                              name),
                  fmt::format("Give the loop an iterator of its own: for (int {} = ...", name),
                  "loop-form"};
  }

  /// Whether the update stands amid the body, after a declaration from the iterator. The reader
  /// lets an initialiser stand for its variable, and it would mean something else afterwards.
  bool isCopiedBefore(const Expr* update) const {
    bool copied = false;
    for (const Stmt* item : result_.body) {
      if (llvm::is_contained(descendants(item), update))
        return copied;
      copied |=
          isa<DeclStmt>(item) && llvm::is_contained(variablesIn(item), result_.iterator.variable);
    }
    return false;
  }

  isl::pw_aff first() {
    const bool early = stepsInTest() && !loop_.testsLast;
    return startOf(result_.iterator.variable).add(constant(early ? result_.iterator.step : 0));
  }

  /// The values that stepping reaches. Also gives the other counters theirs.
  isl::set stepFromStart() {
    const long step = result_.iterator.step;
    const isl::pw_aff iterator = symbol(result_.symbol);
    const isl::pw_aff distance = step > 0 ? iterator.sub(first()) : first().sub(iterator);
    const isl::pw_aff stride = constant(std::abs(step));
    for (const Counter& follower : followers_)
      give(follower.variable, startOf(follower.variable)
                                  .add(distance.div(stride).floor().mul(constant(follower.step))));
    return around_.intersect(distance.ge_set(constant(0)))
        .intersect(modulo(distance, stride).eq_set(constant(0)));
  }

  void bound(const isl::set& reachable) {
    Evaluator evaluator(scope_, reachable);
    evaluator.allowProducts();
    std::optional<isl::set> passes;
    try {
      if (!start_)
        passes = evaluator.truth(loop_.test);
    } catch (const NotAffine&) {
      if (loop_.testsLast || walks(result_.iterator.variable))
        throw;
    }
    if (passes)
      return boundExactly(reachable, *passes, evaluator);
    for (const Counter& follower : followers_)
      if (!isPointer(follower.variable) &&
          mayWrap(follower.variable->getType(), scope_.unit.context))
        scope_.store(follower.variable);
    if (start_)
      result_.bounds.push_back(
          {DataBound::Kind::Start, start_, stepsInTest() ? result_.iterator.step : 0});
    boundByData(loop_, reachable, scope_, result_);
  }

  /// Finds which of the values that stepping reaches come before the test first fails.
  void boundExactly(const isl::set& reachable, isl::set passes, Evaluator& evaluator) {
    const auto& [variable, step, update] = result_.iterator;
    const ASTContext& context = scope_.unit.context;
    const isl::pw_aff iterator = symbol(result_.symbol);
    if (loop_.testsLast)
      passes = passes.unite(iterator.eq_set(first()));
    const isl::set fails = reachable.subtract(passes);
    const isl::pw_aff exit = firstOf(fails, result_.symbol, step);
    const isl::set earlier = step > 0 ? iterator.lt_set(exit) : iterator.gt_set(exit);
    const isl::set ends = exit.domain();
    if (!scope_.avoid(around_.subtract(ends), reachable.intersect(passes),
                      fmt::format("the loop at line {} ends", scope_.unit.line(loop_.loop))))
      throw Refusal{fmt::format("its test {} holds until {} wraps around", scope_.cite(loop_.test),
                                variable->getNameAsString()),
                    "Test the iterator against the bound that it moves towards.", "bound"};
    // The test itself is the plainer description, where it says the same.
    const isl::set passing = reachable.intersect(passes);
    if (stride_ && !passing.is_subset(earlier) && !isPointer(variable))
      throw Refusal{
          fmt::format("{} may step over the value at which its test fails", scope_.cite(update)),
          "Test the iterator with < or >.", "step"};
    result_.domain = (passing.is_subset(earlier) ? passing : passing.intersect(earlier)).coalesce();
    const isl::set tested = result_.domain.unite(reachable.intersect(iterator.eq_set(exit)));
    for (const Counter& counter : followers_) {
      const isl::pw_aff value = counters_.at(counter.variable);
      if (!isPointer(counter.variable) && mayWrap(counter.variable->getType(), context))
        evaluator.require(value, counter.variable->getType(), counter.update);
      result_.exits[counter.variable] = substitute(value, result_.symbol, exit);
    }
    // In `i-- > 0` the last step may wrap around, as no test sees its result.
    const QualType type = variable->getType();
    const bool unseen = stepsInTest() && cast<UnaryOperator>(update)->isPostfix();
    if (!isPointer(variable) && mayWrap(type, context))
      evaluator.require(unseen ? counters_.at(variable) : iterator, type, update);
    result_.exits[variable] = unseen && mayWrap(type, context) ? wrappedOnce(exit, type) : exit;
    evaluator.commit(tested, result_.domain);
  }

  /// What a variable of the type holds after one step to `value` from a value in its range.
  isl::pw_aff wrappedOnce(const isl::pw_aff& value, QualType type) const {
    const isl::pw_aff size = powerOfTwo(scope_.unit.context.getIntWidth(type));
    const isl::set fits = scope_.inRange(value, type);
    const isl::pw_aff wrapped = result_.iterator.step < 0 ? value.add(size) : value.sub(size);
    return scope_.typeRanges().intersect(value.domain()).is_subset(fits)
               ? value
               : choose(fits, value, wrapped);
  }

  const LoopParts& loop_;
  Scope& scope_;
  isl::set around_;
  const Expr* start_;
  const Induction& induction_;
  std::optional<isl::pw_aff> stride_;
  std::map<const VarDecl*, isl::pw_aff> counters_; ///< Their values, as `give` has last had them.
  std::map<const VarDecl*, isl::pw_aff> before_;
  std::vector<Counter> followers_;
  Iterations result_;
};

} // namespace

std::optional<Counter> counterOf(const Expr* update, Evaluator evaluator) {
  update = update->IgnoreParenCasts();
  const VarDecl* variable = variableOf(targetOf(update));
  if (!variable || (!variable->getType()->isIntegerType() && !isPointer(variable)) ||
      variable->getType()->isBooleanType())
    return std::nullopt;
  if (const auto* unary = dyn_cast<UnaryOperator>(update))
    return Counter{variable, unary->isIncrementOp() ? 1 : -1, update};
  const std::optional<Amount> amount = amountOf(cast<BinaryOperator>(update));
  if (!amount)
    return std::nullopt;
  try {
    const long step = constantOf(evaluator.value(amount->value)).value_or(0);
    if (step == 0)
      return std::nullopt;
    evaluator.commit();
    return Counter{variable, amount->adds ? step : -step, update};
  } catch (const NotAffine&) {
    return std::nullopt;
  }
}

Iterations enterLoop(const LoopParts& loop, Scope& scope, const isl::set& around, const Expr* start,
                     const Induction& induction) {
  return HeaderReader(loop, scope, around, start, induction).read();
}

} // namespace espalier::c
