#pragma once

#include "core/model/state.h"
#include "core/workspace/views.h"

namespace espalier {

/// Each step of the catalog as it would apply to the selected targets.
std::vector<StepOffer> offerSteps(const State& state, const std::vector<std::string>& targets);

} // namespace espalier
