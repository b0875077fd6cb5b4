#pragma once

// Steps whose numbers are worked out from the dependences. None is checked here.

#include "core/model/state.h"
#include "core/steps/call.h"

#include <string>
#include <vector>

namespace espalier {

/// An affine function as a step spells it, if its factors are whole. `dimensions` names its inputs.
std::optional<std::string> expressionText(const isl::aff& function,
                                          const std::vector<std::string>& dimensions = {});

/// The least skews after which the perfectly nested loops have no negative distance, and so can be
/// tiled and interchanged. None if no skews do that.
std::optional<StepCalls> skewsToPermute(const State& state, const std::vector<LoopRef>& nest);

/// The least slope for which diamonds of two perfectly nested loops are legal, and the skew that
/// must come first if the distances lean to one side. None if no slope does that.
struct DiamondFit {
  StepCalls skew;
  long slope = 1;
};
std::optional<DiamondFit> fitDiamonds(const State& state, const std::vector<LoopRef>& pair);

/// The least shift of `second` after which it runs no iteration before one of `first` that it
/// depends on, once the two are fused. Empty if that is 0; none if no affine shift does that.
std::optional<StepCalls> shiftToFuse(const State& state, const LoopRef& first,
                                     const LoopRef& second);

/// Shifts of single statements that bring all dependences of a loop to distance 0.
std::optional<StepCalls> shiftsToAlign(const State& state, const LoopRef& loop);

} // namespace espalier
