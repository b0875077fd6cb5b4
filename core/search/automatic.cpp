#include "core/search/automatic.h"

#include "core/legality/checker.h"
#include "core/legality/flatten.h"
#include "core/search/starts/source_threads.h"
#include "core/search/starts/starts.h"
#include "core/steps/catalog.h"
#include "core/steps/set_tree.h"

namespace espalier {

std::string whyUnchecked(const State& state, const Input&) {
  return canBeChecked(state) ? "" : "the input has no accesses or dependences to go by";
}

StepSignature automaticSignature(const std::string& verb, const std::string& help,
                                 const std::vector<ArgumentSpec>& arguments) {
  return {verb, arguments, "Automatic", help, {.automatic = true}};
}

CallPlan planTree(const State& state, const Tree& root) {
  CallPlan plan;
  if (reshapes(state.tree))
    plan.steps.push_back(makeCall("hoist-extensions"));
  plan.steps.push_back(setTreeStep(root));
  if (std::ranges::any_of(allLoops(state.tree), [&](const LoopRef& loop) {
        const Loop& own = loopAt(state.tree, loop);
        return own.parallel || own.vector || own.type != LoopType::Default;
      }))
    plan.notes.emplace_back("The marks of the earlier loops go with them.");
  return plan;
}

const std::vector<AutomaticStep>& automaticSteps() {
  static const std::vector<AutomaticStep> all = {autoStep(), pollyStep(), fuseGreedyStep(),
                                                 optimizeStep(), pragmasStep()};
  return all;
}

CallPlan planStep(const State& state, const StepCall& call, const PlanContext& context) {
  const auto step = std::ranges::find(automaticSteps(), call.verb(), &AutomaticStep::verb);
  if (step == automaticSteps().end())
    return {{call}};
  if (const std::string why = step->whyNot(state, context.input); !why.empty())
    throw NotApplicable(step->verb + " does not apply: " + why);
  const auto planFrom = [&](const State& start) {
    Arguments arguments(start, call);
    PlanContext own = context;
    if (!start.tree.sameTree(state.tree))
      own.threaded = state;
    return step->plan(start, arguments, own);
  };
  return step->verb == pragmasStep().verb ? planFrom(state)
                                          : withSourceThreads(state, context.input, planFrom);
}

} // namespace espalier
