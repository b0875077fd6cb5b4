#include "core/steps/follow/follower.h"

#include "core/model/names.h"
#include "core/steps/catalog.h"
#include "core/steps/follow/pairing.h"
#include "core/steps/follow/restate.h"

namespace espalier {
namespace {

/// A step such as `tile i 8 8` also works on loops that it does not name.
void requireSameReach(const Counterparts& states, const StepCall& old, const StepCall& now) {
  const Reach reach = old.traits().reach;
  if (reach != Reach::OnePerSize && reach != Reach::Pair && reach != Reach::Outward)
    return;
  std::vector<LoopRef> expected;
  for (const LoopRef& loop : reorderedLoops(states.before, old))
    expected.push_back(states.loop(loop));
  const std::vector<LoopRef> reached = reorderedLoops(states.after, now);
  if (!expected.empty() && !reached.empty() && reached != expected)
    throw NotApplicable("it would now work on other loops than it did");
}

/// Extends a correspondence to what one step has made in each of the two states.
class MadeParts {
public:
  MadeParts(Correspondence& matched, const StepOutcome& before, const StepOutcome& after)
      : matched_(matched), old_(before), new_(after) {}

  void pair(const StepCall& call) {
    if (old_.statements.empty() && new_.statements.empty())
      pairLoops(old_.loops, new_.loops);
    Pairing statements(old_.statements.size(), new_.statements.size());
    statements.anywhere([&](int a, int b) { return doTheSame(made(old_, a), made(new_, b)); });
    for (int a = 0; const std::optional<int> b : statements.result()) {
      if (b)
        pairStatements(made(old_, a), made(new_, *b), call);
      ++a;
    }
    if (old_.arrays.size() == 1 && new_.arrays.size() == 1 &&
        call.spec(0).kind == ArgumentKind::Array)
      matched_.arrays[old_.arrays.front()] = new_.arrays.front();
  }

private:
  static const Statement& made(const StepOutcome& outcome, int position) {
    return findStatement(outcome.state, outcome.statements[position]);
  }

  static bool isMade(const StepOutcome& outcome, const Access& access) {
    return std::ranges::count(outcome.arrays, access.array) != 0;
  }

  /// Two copies must copy the same array the same way. Any other is a part of a named statement.
  bool doTheSame(const Statement& a, const Statement& b) const {
    const auto sameArray = [&](const Access& x, const Access& y) {
      const auto known = matched_.arrays.find(x.array);
      return isMade(old_, x) ? isMade(new_, y)
                             : known != matched_.arrays.end() && known->second == y.array;
    };
    return !a.generated || std::ranges::equal(a.accesses, b.accesses, sameArray);
  }

  void pairStatements(const Statement& a, const Statement& b, const StepCall& call) {
    matched_.statements[a.name] = b.name;
    if (a.iterators.size() != b.iterators.size() || matched_.reshaped.contains(call.text(0)))
      matched_.reshaped.insert(a.name);
    for (std::size_t k = 0; a.generated && k < a.accesses.size(); ++k)
      matched_.arrays[a.accesses[k].array] = b.accesses[k].array;
    const auto madeAround = [](const StepOutcome& outcome, const Statement& statement) {
      std::vector<LoopRef> loops = loopsAroundAll(outcome.state.tree, {&statement});
      std::erase_if(
          loops, [&](const LoopRef& loop) { return std::ranges::count(outcome.loops, loop) == 0; });
      return loops;
    };
    pairLoops(madeAround(old_, a), madeAround(new_, b));
  }

  void pairLoops(const std::vector<LoopRef>& before, const std::vector<LoopRef>& after) {
    for (std::size_t k = 0; before.size() == after.size() && k < before.size(); ++k)
      matched_.loops[loopAt(old_.state.tree, before[k]).id()] =
          loopAt(new_.state.tree, after[k]).id();
  }

  Correspondence& matched_;
  const StepOutcome& old_;
  const StepOutcome& new_;
};

} // namespace

Follower::Follower(const State& before, const State& after)
    : states_{before, after, matchPrograms(before, after)} {}

FollowedStep Follower::follow(const StepCall& call) const {
  Counterparts next = states_;
  try {
    const StepOutcome before = takeStep(states_.before, call);
    next.before = before.state;
    // A step may use a name again that an earlier one has freed.
    for (const std::string& name : before.arrays)
      next.matched.arrays.erase(name);
    const StepCall restated = restate(states_, call);
    const StepOutcome after = takeStep(states_.after, restated);
    requireSameReach(states_, call, restated);
    next.after = after.state;
    MadeParts(next.matched, before, after).pair(call);
    return {restated, {}, Follower(std::move(next))};
  } catch (const NotApplicable& refusal) {
    return {std::nullopt, refusal.what(), Follower(std::move(next))};
  }
}

} // namespace espalier
