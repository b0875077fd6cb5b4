#pragma once

#include "core/engine/views.h"
#include "core/load/input.h"
#include "core/model/state.h"

namespace espalier {

/// Each step of the catalog as it would apply to the selected targets.
std::vector<StepOffer> offerSteps(const State& state, const std::vector<std::string>& targets);

/// One offer for each automatic step. None of them is planned for this.
std::vector<StepOffer> offerAutomaticSteps(const Input& input, const State& state);

} // namespace espalier
