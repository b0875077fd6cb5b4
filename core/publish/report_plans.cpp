#include "core/publish/report_plans.h"

#include <fmt/format.h>

namespace espalier {

void addPlans(Report& report, const History& history) {
  const std::vector<int> path = history.pathTo(history.current());
  for (std::size_t last = 0; last < path.size(); ++last) {
    const std::optional<NamedPlan>& plan = history.at(path[last]).plan;
    if (!plan)
      continue;
    std::size_t state = last - plan->steps();
    for (std::size_t at = 0; const PlanStage& stage : plan->stages) {
      std::string reason = stage.reason;
      if (const double gain = plan->gainOf(at++); gain > 0)
        reason += fmt::format(" After it, a run takes {}: {:.2f} times as fast as before it.",
                              formatSeconds(stage.seconds), gain);
      for (int step = 0; step < stage.steps; ++step) {
        Report::State& reported = report.states.at(++state);
        reported.plan = plan->name;
        reported.stage = stage.title;
        reported.reason = reason;
      }
    }
  }
}

} // namespace espalier
