#pragma once

#include "core/model/state.h"
#include "core/steps/call.h"

#include <functional>

namespace espalier {

/// Finds up to three lists of steps that reach the aim of a step that is refused in `state`, or
/// does not apply to it. Each list replaces the step, and every step in it is legal.
void findRepairs(const State& state, const StepCall& step,
                 const std::function<void(const StepCalls&)>& found);

} // namespace espalier
