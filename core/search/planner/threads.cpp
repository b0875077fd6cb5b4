#include "core/search/planner/passes.h"

namespace espalier::planner {

long teamsIn(const State& state) {
  return std::ranges::count_if(
      allLoops(state.tree), [&](const LoopRef& loop) { return loopAt(state.tree, loop).parallel; });
}

bool wantsThreads(Draft& draft, const Tracked& loop) {
  // Starting and joining threads costs about as much as this many instances.
  constexpr double leastWork = 50'000;
  if (draft.goal().target.threads < 2)
    return false;
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  double work = survey.work(own);
  for (const LoopRef& outer : loopsAround(draft.state().tree, own)) {
    if (loopAt(draft.state().tree, outer).parallel)
      return false;
    work /= static_cast<double>(survey.length(outer));
  }
  return !loopAt(draft.state().tree, own).parallel && work >= leastWork &&
         draft.choices().whether("threads " + loop.statement, true, survey.share(own) / 2);
}

bool parallelize(Draft& draft, const Tracked& loop) {
  return wantsThreads(draft, loop) && draft.take("parallel", loop);
}

} // namespace espalier::planner
