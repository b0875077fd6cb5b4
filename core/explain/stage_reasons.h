#pragma once

// What each kind of stage of a plan is for.

#include "core/explain/named_plan.h"
#include "core/explain/peaks.h"
#include "core/model/state.h"
#include "core/steps/call.h"

namespace espalier {

struct StageSteps {
  StepCalls calls;
  const State* before = nullptr;
  const State* after = nullptr;
  std::size_t mainAt = 0;           ///< The step that the others prepare or complete.
  std::set<std::string> statements; ///< Those that it changes.
  bool onlyCopies = true;           ///< Steps made all of them.

  const StepCall& main() const { return calls[mainAt]; }
};

struct StageContext {
  Sizes sizes;
  MemoryLevels levels;
  int threads = 1;
  bool sizesAssumed = false; ///< The user did not give them all, so a run may have others.
};

/// With the reason that goes with its main step.
PlanStage plainStage(const StageSteps& steps, const StageContext& context);
/// Gives the reason in this nest's own sizes and strides, where they tell more.
void addNumbers(PlanStage& stage, const StageSteps& steps, const StageContext& context);

} // namespace espalier
