#include "core/search/optimize.h"
#include "core/search/starts/starts.h"

namespace espalier {

AutomaticStep optimizeStep() {
  return {
      automaticSignature(
          "optimize",
          "Distributes, reorders, tiles, packs and marks loops by a model of this machine, without "
          "running anything. It says what it chose, or why it expects no gain."),
      whyUnchecked, [](const State& state, Arguments&, const PlanContext& context) {
        return optimize(state, context.target,
                        planner::Budget(context.seconds, context.cancel, context.progress),
                        context.threaded);
      }};
}

} // namespace espalier
