#pragma once

#include "core/load/input.h"
#include "core/model/state.h"
#include "core/steps/call.h"

namespace espalier {

/// The steps that keep on threads what the source's own `omp parallel for` had on threads, where
/// the steps that led to `state` have not seen to that. They honour the directive's clauses, and
/// mark the outermost loop that is now legal in parallel. There are none where no loop is.
StepCalls stepsToKeepThreads(const State& state, const Input& input);

} // namespace espalier
