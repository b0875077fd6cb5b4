#include "core/search/automatic.h"

#include "core/legality/checker.h"
#include "core/legality/flatten.h"
#include "core/search/starts/starts.h"
#include "core/steps/catalog.h"
#include "core/steps/set_tree.h"

namespace espalier {

std::string whyUnchecked(const State& state, const Input&) {
  return canBeChecked(state) ? "" : "the input has no accesses or dependences to go by";
}

Plan planTree(const State& state, const Tree& root) {
  Plan plan;
  if (reshapes(state.tree))
    plan.steps.emplace_back("hoist-extensions");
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

const AutomaticStep* findAutomaticStep(const std::string& text) {
  const std::string tidy = tidyStep(text);
  const auto found =
      std::ranges::find(automaticSteps(), tidy.substr(0, tidy.find(' ')), &AutomaticStep::verb);
  return found == automaticSteps().end() ? nullptr : &*found;
}

Plan planStep(const State& state, const std::string& text, const PlanContext& context) {
  const std::string tidy = tidyStep(text);
  const AutomaticStep* step = findAutomaticStep(tidy);
  if (!step)
    return {{tidy}};
  Arguments arguments(state, std::string_view(tidy).substr(step->verb.size()),
                      tidyStep(step->verb + " " + step->arguments));
  if (step->arguments.empty())
    arguments.requireEnd();
  if (const std::string why = step->whyNot(state, context.input); !why.empty())
    throw NotApplicable(step->verb + " does not apply: " + why);
  return step->plan(state, arguments, context);
}

} // namespace espalier
