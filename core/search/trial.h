#pragma once

// Trying steps that code has built.

#include "core/search/log.h"
#include "core/steps/catalog.h"

namespace espalier {

/// None if the step does not apply, and the log then says why. A call that is malformed, or that
/// names what is not there, is a broken invariant.
std::optional<StepOutcome> tryStep(const State& state, const StepCall& call,
                                   const QLoggingCategory& log);

/// The same, and none if the result is not legal. If `fromLegal` says that `state` is legal, only
/// what the step has changed is checked.
std::optional<StepOutcome> tryLegalStep(const State& state, const StepCall& call,
                                        const QLoggingCategory& log, bool fromLegal = false);

/// The state after the steps, if each applies and is legal.
std::optional<State> tryLegalSteps(State state, const StepCalls& calls,
                                   const QLoggingCategory& log);

} // namespace espalier
