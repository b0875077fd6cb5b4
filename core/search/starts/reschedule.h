#pragma once

#include "core/model/state.h"

namespace espalier {

/// The tree that isl's scheduler finds for a state that can be checked. Its loops have no names;
/// setTreeStep makes a step of it. `options` are those of SchedulerOptions. Throws NotApplicable.
Tree reschedule(const State& state, const std::vector<std::string>& options);

} // namespace espalier
