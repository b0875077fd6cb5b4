#include "core/search/tuner/variations.h"

#include "core/legality/checker.h"
#include "core/legality/properties.h"
#include "core/model/names.h"
#include "core/search/log.h"
#include "core/search/planner/survey.h"
#include "core/steps/catalog.h"

namespace espalier::tuner {
namespace {

/// The planner has weighed most of these, so they come after its own questions.
constexpr double importance = 0.15;
constexpr long mostHeld = 256;

/// The plan's steps with other counts, and without those that the answers leave out.
StepCalls edited(const StepCalls& steps, const planner::Goal& goal, planner::Choices& choices) {
  const auto isOpen = [](const StepCall& step) {
    return step.verb() == "hold" || step.verb() == "vectorize" || step.verb() == "split-edges";
  };
  const double weight = importance / std::max<double>(std::ranges::count_if(steps, isOpen), 1);
  const long lanes = std::max<long>(goal.target.vectorBytes / sizeof(float), 2);
  StepCalls result;
  for (const StepCall& step : steps) {
    const std::string question = toString(step);
    if (step.verb() == "hold") {
      const long count = std::get<long>(step.arguments[1]);
      result.push_back(makeCall(
          "hold", {step.arguments[0], choices.size(question, count, 2, mostHeld, weight)}));
    } else if (step.verb() == "vectorize") {
      const long count = choices.pick(question, {0, 2 * lanes, 4 * lanes}, weight);
      result.push_back(count == 0 ? step : makeCall("hold", {step.arguments[0], count}));
    } else if (step.verb() != "split-edges" || choices.whether(question, true, weight)) {
      result.push_back(step);
    }
  }
  return result;
}

/// A step that may follow the plan, and the share of the work that it concerns.
struct Addition {
  StepCall step;
  double share;
};

std::vector<Addition> additionsTo(const State& state, const planner::Goal& goal) {
  constexpr long shortLoop = 8;
  const planner::Survey survey(state, goal.sizes);
  std::vector<Addition> additions;
  for (const Array& array : state.program->arrays)
    if (array.temporary && array.name.find("_pack") != std::string::npos)
      additions.push_back({makeCall("hoist-into", {array.name}), 1});
  for (const LoopRef& loop : allLoops(state.tree)) {
    const Loop& own = loopAt(state.tree, loop);
    const std::vector<LoopRef> nest = perfectNest(state.tree, loop);
    const auto add = [&](const char* verb) {
      additions.push_back({makeCall(verb, {loopTarget(state, loop)}), survey.share(loop)});
    };
    const int depth = survey.depth(loop);
    if (nest.size() > 1 && (own.parallel || (depth == 2 && survey.length(nest[1]) < shortLoop)))
      add("collapse");
    if (own.tileSize != 0 || survey.length(loop) < shortLoop)
      continue;
    if (depth == 1 || own.vector)
      add("hoist-invariants");
    if (depth <= 3)
      add("split-edges");
    if (depth <= 3 && !own.vector && !survey.carries(loop))
      add("vectorize");
  }
  return additions;
}

} // namespace

std::optional<Candidate> varied(const State& start, Candidate plan, const planner::Goal& goal,
                                planner::Choices& choices) {
  if (const StepCalls steps = edited(plan.steps, goal, choices); steps != plan.steps) {
    try {
      const State state = applySteps(start, steps);
      if (!isAccepted(state))
        return std::nullopt;
      plan = {steps, state};
    } catch (const NotApplicable& refusal) {
      logTo(tunerLog(), "a later step needs what was changed: {}", refusal.what());
      return std::nullopt;
    }
  }
  for (const auto& [step, share] : additionsTo(plan.state, goal)) {
    if (!choices.whether("then " + toString(step), false, importance * share))
      continue;
    try {
      const State next = applyStep(plan.state, step);
      if (isAccepted(next)) {
        plan.steps.push_back(step);
        plan.state = next;
      }
    } catch (const NotApplicable& refusal) {
      logTo(tunerLog(), "{} does not apply: {}", toString(step), refusal.what());
    }
  }
  return plan;
}

} // namespace espalier::tuner
