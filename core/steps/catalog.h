#pragma once

#include "core/steps/parser.h"
#include "core/steps/step.h"

namespace espalier {

/// Every plain step, in the order of the reference page.
const std::vector<Step>& catalog();

/// The state after a plain step, legal or not. Throws NotApplicable.
State applyStep(const State& state, const StepCall& call);
State applySteps(State state, const StepCalls& calls);

/// A state, with what the step that led to it has made. A copy that answers to the id of an
/// earlier loop, as after `distribute`, is no new loop.
struct StepOutcome {
  State state;
  std::vector<LoopRef> loops; ///< Outer ones first.
  std::vector<std::string> statements;
  std::vector<std::string> arrays;
};

/// Like applyStep.
StepOutcome takeStep(const State& state, const StepCall& call);

} // namespace espalier
