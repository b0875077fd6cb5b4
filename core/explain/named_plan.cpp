#include "core/explain/named_plan.h"

namespace espalier {

int NamedPlan::steps() const {
  int count = 0;
  for (const PlanStage& stage : stages)
    count += stage.steps;
  return count;
}

double NamedPlan::gainOf(std::size_t stage) const {
  const double before = stage == 0 ? baseline : stages.at(stage - 1).seconds;
  return stages.at(stage).seconds > 0 ? before / stages[stage].seconds : 0;
}

void NamedPlan::forgetTimes() {
  baseline = 0;
  conditions.clear();
  for (PlanStage& stage : stages) {
    stage.seconds = 0;
    stage.whyUntimed.clear();
  }
}

} // namespace espalier
