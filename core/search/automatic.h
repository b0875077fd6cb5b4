#pragma once

// Steps that work out other steps.

#include "core/load/input.h"
#include "core/measure/measurement.h"
#include "core/search/plan.h"
#include "core/steps/arguments.h"
#include "core/target/target.h"

#include <cmath>
#include <functional>

namespace espalier {

/// What a plan may depend on besides the state.
struct PlanContext {
  const Input& input; ///< It holds the state's region.
  Target target;
  Cancel cancel;
  double seconds = HUGE_VAL; ///< After so long, a step that searches gives the best that it has.
  Progress progress;
  std::optional<State> threaded; ///< The state as it was, if its threads were taken off.
};

struct AutomaticStep : StepSignature {
  /// Empty if it applies, as far as can be told without planning.
  std::function<std::string(const State&, const Input&)> whyNot;
  std::function<CallPlan(const State&, Arguments&, const PlanContext&)> plan;
  /// If the tuner may begin a candidate with it, its place among those steps, the likeliest at 1.
  int opening = 0;
};

const std::vector<AutomaticStep>& automaticSteps();

/// The plain steps that a step stands for; a plain one stands for itself. Throws NotApplicable.
CallPlan planStep(const State& state, const StepCall& call, const PlanContext& context);

} // namespace espalier
