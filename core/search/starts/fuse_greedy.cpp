#include "core/legality/checker.h"
#include "core/model/names.h"
#include "core/search/starts/starts.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>

namespace espalier {
namespace {

class Fuser {
public:
  explicit Fuser(State state) : state_(std::move(state)) {}

  CallPlan run() {
    if (!isAccepted(state_))
      throw NotApplicable("fuse-greedy does not apply: the order is illegal already");
    fuseBelow({});
    if (plan_.steps.empty() && plan_.notes.empty())
      plan_.notes.emplace_back("No two loops are neighbours.");
    return plan_;
  }

private:
  /// From the outside in, since fusing two loops makes neighbours of their bodies.
  void fuseBelow(const Path& path) {
    for (int first = 0; state_.tree.at(path).branches() && first + 1 < childCount(path);)
      if (!fuse(path + first, path + (first + 1)))
        ++first;
    for (int child = 0; child < childCount(path); ++child)
      fuseBelow(path + child);
  }

  int childCount(const Path& path) const {
    return static_cast<int>(state_.tree.at(path).children().size());
  }

  /// How a step names the loop that is the body of a filter; empty if it is no loop.
  std::string loopIn(const Path& filter) const {
    Path path = filter + 0;
    while (state_.tree.at(path).as<Mark>())
      path.push_back(0);
    return state_.tree.at(path).as<Band>() ? loopTarget(state_, {path}) : "";
  }

  bool fuse(const Path& firstFilter, const Path& secondFilter) {
    const std::string first = loopIn(firstFilter);
    const std::string second = loopIn(secondFilter);
    if (first.empty() || second.empty())
      return false;
    const StepCall step = makeCall("fuse", {first, second});
    std::string obstacle;
    try {
      const State fused = applyStep(state_, step);
      const Verdict verdict = judge(fused, &state_.tree);
      if (!verdict.refused()) {
        state_ = fused;
        plan_.steps.push_back(step);
        return true;
      }
      obstacle = verdict.reason;
    } catch (const NotApplicable& refusal) {
      obstacle = refusal.what();
    }
    plan_.notes.push_back(fmt::format("{} and {} stay apart: {}.", first, second, obstacle));
    return false;
  }

  State state_;
  CallPlan plan_;
};

} // namespace

AutomaticStep fuseGreedyStep() {
  return {
      automaticSignature("fuse-greedy",
                         "Fuses neighbouring loops wherever that is legal, from the outside in."),
      whyUnchecked,
      [](const State& state, Arguments&, const PlanContext&) { return Fuser(state).run(); }, 3};
}

} // namespace espalier
