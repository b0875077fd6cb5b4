#include "core/search/repairs.h"

#include "core/legality/checker.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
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
  StepTexts steps;
  Aim aim;
  int remedies = 0;
};

/// The step as it may be written after others: a loop that it names may have been copied, or moved.
std::vector<Aim> restated(const State& before, const State& after, const Aim& aim) {
  std::vector<Aim> aims = {aim};
  for (std::size_t at = 1; at < aim.words.size(); ++at) {
    const std::string& word = aim.words[at];
    const bool qualified =
        word.find(':') != std::string::npos && aim.text().find('{') == std::string::npos;
    const std::vector<LoopRef> was = qualified || loopNames(before.tree).contains(word)
                                         ? matchingLoops(before, word)
                                         : std::vector<LoopRef>{};
    if (was.size() != 1)
      continue;
    const isl::union_set instances = instancesAt(before.tree, was.front().band);
    const std::string& name = qualified ? loopAt(before.tree, was.front()).name() : word;
    std::vector<LoopRef> copies = matchingLoops(after, name);
    std::erase_if(copies, [&](const LoopRef& copy) {
      return instancesAt(after.tree, copy.band).is_disjoint(instances);
    });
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
    std::vector<Aim> next;
    for (const Aim& partial : aims) {
      for (const LoopRef& copy : copies) {
        next.push_back(partial);
        next.back().words[at] = copies.size() == 1 && matchingLoops(after, name).size() == 1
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
  explicit Search(const std::function<void(const StepTexts&)>& report) : report_(report) {}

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
      } catch (const NotApplicable&) {
        continue; // A remedy led to where the step's targets are gone.
      }
    }
  }

private:
  void examine(const Attempt& attempt) {
    std::optional<State> result;
    std::vector<Remedy> remedies;
    try {
      result = applyStep(attempt.state, attempt.aim.text());
    } catch (const NotApplicable& refusal) {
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
    StepTexts steps = attempt.steps;
    steps.push_back(attempt.aim.text());
    if (attempt.remedies == 0 || std::ranges::count(found_, steps) != 0)
      return;
    shortest_ = attempt.remedies;
    report_(found_.emplace_back(steps));
  }

  void follow(const Attempt& attempt, const Remedy& remedy) {
    State state = attempt.state;
    StepTexts steps = attempt.steps;
    try {
      for (const std::string& step : remedy.first) {
        if (step.starts_with("reverse") && std::ranges::count(steps, step) != 0)
          return;
        state = applyStep(state, steps.emplace_back(step));
        if (!isAccepted(state))
          return;
      }
    } catch (const NotApplicable&) {
      return;
    }
    for (const Aim& aim : remedy.instead ? std::vector{*remedy.instead}
                                         : restated(attempt.state, state, attempt.aim))
      open_.push_back({state, steps, aim, attempt.remedies + 1});
  }

  const std::function<void(const StepTexts&)>& report_;
  std::deque<Attempt> open_;
  std::vector<StepTexts> found_;
  int shortest_ = 0;
};

} // namespace

void findRepairs(const State& state, const std::string& step,
                 const std::function<void(const StepTexts&)>& found) {
  Search(found).run({state, {}, Aim(step)});
}

} // namespace espalier
