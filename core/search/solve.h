#pragma once

// Steps whose numbers are worked out from the dependences. None is checked here.

#include "core/model/state.h"

#include <string>
#include <vector>

namespace espalier {

using StepTexts = std::vector<std::string>;

/// An affine function as a step spells it, if its factors are whole. `dimensions` names its inputs.
std::optional<std::string> expressionText(const isl::aff& function,
                                          const std::vector<std::string>& dimensions = {});

/// The least skews after which the perfectly nested loops have no negative distance, and so can be
/// tiled and interchanged. None if no skews do that.
std::optional<StepTexts> skewsToPermute(const State& state, const std::vector<LoopRef>& nest);

/// The least shift of `second` after which it runs no iteration before one of `first` that it
/// depends on, once the two are fused. Empty if that is 0; none if no affine shift does that.
std::optional<StepTexts> shiftToFuse(const State& state, const LoopRef& first,
                                     const LoopRef& second);

/// Shifts of single statements that bring all dependences of a loop to distance 0.
std::optional<StepTexts> shiftsToAlign(const State& state, const LoopRef& loop);

} // namespace espalier
