#pragma once

#include "core/load/input.h"
#include "core/model/state.h"
#include "core/search/plan.h"

namespace espalier {

/// The steps that keep on threads what the source's own `omp parallel for` had on threads, where
/// the steps that led to `state` have not seen to that. They honour the directive's clauses, and
/// mark the outermost loop that is now legal in parallel. There are none where no loop is.
StepCalls stepsToKeepThreads(const State& state, const Input& input);

/// The plan that `planFrom` makes, with the source's threads kept. It plans for loops without their
/// parallel marks, which then go on the outermost loops that can have them.
CallPlan withSourceThreads(const State& state, const Input& input,
                           const std::function<CallPlan(const State&)>& planFrom);

} // namespace espalier
