#include "core/search/planner/planner.h"

#include "core/legality/flatten.h"
#include "core/lower/lower.h"
#include "core/measure/sizer.h"
#include "core/search/log.h"
#include "core/search/planner/cost.h"
#include "core/search/planner/passes.h"

#include <fmt/ranges.h>

namespace espalier::planner {
namespace {

/// Why the nest is the user's to go on with; empty if it is plain.
std::string whyLeftAlone(const Survey& survey, const LoopRef& top) {
  for (const Placement* placement : survey.inside(top)) {
    if (survey.order().of(placement->statement).size() > 1)
      return survey.statementOf(*placement).name + " stands in several places";
    std::set<std::vector<std::string>> names;
    for (const Level& level : placement->levels) {
      if (level.value && (level.loop()->tileSize != 0 || level.loop()->type == LoopType::Unroll))
        return "it is tiled or unrolled already";
      if (level.value && !names.insert(level.loop()->names).second)
        return "two of its loops are named " + level.loop()->name();
    }
  }
  return {};
}

} // namespace

Sizes likelySizes(const Program& program, const Sizes& given) {
  constexpr long large = 1200;
  const bool idle = ownCallIsIdle(program, given);
  Sizes sizes;
  for (const Parameter& parameter : program.region->parameters)
    sizes[parameter.name] = !parameter.factors.empty()       ? productAt(parameter, sizes)
                            : given.contains(parameter.name) ? given.at(parameter.name)
                            : idle                           ? large
                                                             : parameter.value.value_or(large);
  return sizes;
}

Planner::Planner(const State& state, Goal goal)
    : goal_(std::move(goal)), start_(std::make_shared<Stage>(StepOutcome{state})) {}

Planned Planner::plan(Choices& choices) const {
  Draft draft(*start_, goal_, choices);
  if (reshapes(draft.state().tree) && !draft.take("hoist-extensions"))
    return {{{}, {"The tree's extension nodes cannot be hoisted, and they block other steps."}},
            draft.state()};
  std::vector<Tracked> nests;
  for (const LoopRef& top : draft.survey().loopsIn({})) {
    if (const std::string why = whyLeftAlone(draft.survey(), top); why.empty())
      nests.push_back(draft.track(top));
    else
      draft.note(fmt::format("The nest of {} is left as it is: {}.",
                             statementsAt(draft.state(), top.band), why));
  }
  goal_.budget->spendOn([&] { improveAll(draft, nests); });
  Planned planned{draft.plan(), draft.state()};
  if (!planned.steps.empty())
    goal_.budget->finishWith([&] { planned = judged(draft, choices); });
  return planned;
}

Planned Planner::judged(Draft draft, Choices& choices) const {
  std::optional<Survey> threaded;
  const Survey& before = goal_.threaded && teamsIn(draft.state()) > 0
                             ? threaded.emplace(*goal_.threaded, goal_.sizes)
                             : start_->survey(goal_.sizes);
  const double old = estimate(before, goal_.target).cycles;
  const double cycles = estimate(draft.survey(), goal_.target).cycles;
  const double scanning = scanCycles(before);
  const bool outweighs = cycles + scanning > old;
  // Finding out takes as long as making the guard.
  const bool scans =
      scanning > 0 && (outweighs || goal_.cautious) && guardScansSubscripts(before.state());
  if (scans && outweighs && !choices.whether("scan", false, 1))
    return {{{},
             {"The best plan would gain less than it takes to find out whether arrays overlap. "
              "`restrict` or `assume distinct` would save that time."}},
            before.state()};
  // Any change to a region may also change what the compiler makes of the rest of it.
  constexpr double leastGain = 1.02;
  if (goal_.cautious && leastGain * cycles > old)
    return {{{}, {"The best plan would gain too little to be worth a change."}}, before.state()};
  if (goal_.cautious)
    guardBySize(draft, before, scans);
  logTo(plannerLog(), "the plan is: {}", fmt::join(toStrings(draft.plan().steps), "; "));
  return {draft.plan(), draft.state(), cycles > 0 ? old / cycles : 1};
}

} // namespace espalier::planner
