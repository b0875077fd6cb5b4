#pragma once

#include "core/legality/violation.h"
#include "core/search/solve.h"

namespace espalier {

/// Steps that may clear the way, and what then stands for the refused step.
struct Remedy {
  StepCalls first;
  std::optional<StepCall> instead; ///< None if it is the same step.
};

/// What is worth trying for a step that leads from `state` to these violations, the likeliest
/// first.
std::vector<Remedy> remediesForViolations(const State& state, const StepCall& aim,
                                          const State& refused,
                                          const std::vector<Violation>& violations);

/// The same for a step that does not apply, given what its refusal suggests.
std::vector<Remedy> remediesForMisfit(const State& state, const StepCall& aim,
                                      const StepCalls& suggested);

} // namespace espalier
