#pragma once

#include "core/model/state.h"
#include "core/search/plan.h"

namespace espalier {

/// Steps that should make a legal state faster on `threads` threads, chosen without running
/// anything. Each of them is legal. Throws NotApplicable if the state cannot be checked.
Plan optimize(const State& state, int threads = 1);

} // namespace espalier
