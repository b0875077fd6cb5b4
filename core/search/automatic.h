#pragma once

// Steps that work out other steps.

#include "core/load/input.h"
#include "core/search/plan.h"
#include "core/steps/arguments.h"

#include <functional>

namespace espalier {

/// What a plan may depend on besides the state.
struct PlanContext {
  const Input& input; ///< It holds the state's region.
  int threads = 1;
  Cancel cancel;
};

struct AutomaticStep {
  std::string verb;
  std::string arguments;
  std::string help;
  /// Empty if it applies, as far as can be told without planning.
  std::function<std::string(const State&, const Input&)> whyNot;
  std::function<Plan(const State&, Arguments&, const PlanContext&)> plan;
};

const std::vector<AutomaticStep>& automaticSteps();

/// The entry for a step as the user writes it; null for a plain step.
const AutomaticStep* findAutomaticStep(const std::string& text);

/// The plain steps that a step stands for; a plain one stands for itself. Throws NotApplicable.
Plan planStep(const State& state, const std::string& text, const PlanContext& context);

} // namespace espalier
