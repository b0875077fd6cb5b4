#include "core/search/repairs.h"

#include "core/legality/checker.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/search/log.h"
#include "core/search/remedies.h"
#include "core/steps/catalog.h"

#include <deque>

namespace espalier {
namespace {

constexpr std::size_t mostRepairs = 3;
constexpr int mostRemedies = 4; ///< In one repair.
constexpr int mostAttempts = 40;

/// Legal steps so far, and the step that is still to come.
struct Attempt {
  State state;
  StepCalls steps;
  StepCall aim;
  int remedies = 0;
};

/// The loop that an argument names, if it names just one.
std::optional<LoopRef> loopNamed(const State& state, const StepCall& call, std::size_t position) {
  const ArgumentKind kind = call.spec(position).kind;
  if (kind != ArgumentKind::Loop && kind != ArgumentKind::LoopOrStatement &&
      kind != ArgumentKind::Node)
    return std::nullopt;
  const std::vector<LoopRef> loops = matchingLoops(state, call.text(position));
  return loops.size() == 1 ? std::optional(loops.front()) : std::nullopt;
}

/// The step as it may be written after others: a loop that it names may have been copied, or moved.
StepCalls restated(const State& before, const State& after, const StepCall& aim) {
  StepCalls aims = {aim};
  for (std::size_t at = 0; at < aim.arguments.size(); ++at) {
    const std::optional<LoopRef> was = loopNamed(before, aim, at);
    if (!was)
      continue;
    const Loop& named = loopAt(before.tree, *was);
    const isl::union_set instances = instancesAt(before.tree, was->band);
    std::vector<LoopRef> copies = allLoops(after.tree);
    std::erase_if(copies, [&](const LoopRef& copy) {
      return !loopAt(after.tree, copy).has(named.id()) ||
             instancesAt(after.tree, copy.band).is_disjoint(instances);
    });
    // A fused loop is called by the name that the user chose.
    const std::string& name =
        std::ranges::count(named.names, aim.text(at)) != 0 ? aim.text(at) : named.name();
    // The copy with the deepest statement does most of the work.
    const auto weight = [&](const LoopRef& copy) {
      unsigned depth = 0;
      for (const isl::set& set : setsOf(instancesAt(after.tree, copy.band)))
        depth = std::max(depth, set.tuple_dim());
      return depth;
    };
    unsigned heaviest = 0;
    for (const LoopRef& copy : copies)
      heaviest = std::max(heaviest, weight(copy));
    std::erase_if(copies, [&](const LoopRef& copy) { return weight(copy) < heaviest; });
    StepCalls next;
    for (const StepCall& partial : aims) {
      for (const LoopRef& copy : copies) {
        next.push_back(partial);
        next.back().arguments[at] = copies.size() == 1 && matchingLoops(after, name).size() == 1
                                        ? name
                                        : loopTarget(after, copy);
      }
    }
    aims = next;
  }
  return aims;
}

class Search {
public:
  explicit Search(const std::function<void(const StepCalls&)>& report) : report_(report) {}

  void run(const Attempt& start) {
    open_.push_back(start);
    for (int attempts = 0; !open_.empty() && attempts < mostAttempts && found_.size() < mostRepairs;
         ++attempts) {
      const Attempt attempt = std::move(open_.front());
      open_.pop_front();
      // A longer way round is worth showing only while there is no shorter.
      if (!found_.empty() && attempt.remedies > shortest_)
        return;
      try {
        examine(attempt);
      } catch (const NotApplicable& refusal) {
        logTo(adviceLog(), "{} does not apply: {}", toString(attempt.aim), refusal.what());
      }
    }
  }

private:
  void examine(const Attempt& attempt) {
    std::optional<State> result;
    std::vector<Remedy> remedies;
    try {
      result = applyStep(attempt.state, attempt.aim);
    } catch (const Misfit& refusal) {
      logTo(adviceLog(), "{} does not fit: {}", toString(attempt.aim), refusal.what());
      remedies = remediesForMisfit(attempt.state, attempt.aim, refusal.remedy());
    }
    if (result) {
      const std::vector<Violation> violations = findViolations(*result);
      if (violations.empty())
        return accept(attempt);
      if (attempt.remedies < mostRemedies && found_.empty())
        remedies = remediesForViolations(attempt.state, attempt.aim, *result, violations);
    }
    for (const Remedy& remedy : remedies)
      if (attempt.remedies < mostRemedies)
        follow(attempt, remedy);
  }

  void accept(const Attempt& attempt) {
    StepCalls steps = attempt.steps;
    steps.push_back(attempt.aim);
    if (attempt.remedies == 0 || std::ranges::count(found_, steps) != 0)
      return;
    shortest_ = attempt.remedies;
    report_(found_.emplace_back(steps));
  }

  void follow(const Attempt& attempt, const Remedy& remedy) {
    StepCalls steps = attempt.steps;
    for (const StepCall& step : remedy.first) {
      if (step.traits().effect == Effect::Reverses && std::ranges::count(steps, step) != 0)
        return;
      steps.push_back(step);
    }
    State state = attempt.state;
    // A remedy's later steps name loops as they were before it, and so may miss them.
    try {
      for (const StepCall& step : remedy.first) {
        state = applyStep(state, step);
        if (!isAccepted(state))
          return logTo(adviceLog(), "the remedy {} is illegal", toString(step));
      }
    } catch (const NotApplicable& refusal) {
      return logTo(adviceLog(), "a remedy does not apply: {}", refusal.what());
    }
    for (const StepCall& aim :
         remedy.instead ? StepCalls{*remedy.instead} : restated(attempt.state, state, attempt.aim))
      open_.push_back({state, steps, aim, attempt.remedies + 1});
  }

  const std::function<void(const StepCalls&)>& report_;
  std::deque<Attempt> open_;
  std::vector<StepCalls> found_;
  int shortest_ = 0;
};

} // namespace

void findRepairs(const State& state, const StepCall& step,
                 const std::function<void(const StepCalls&)>& found) {
  Search(found).run({state, {}, step});
}

} // namespace espalier
