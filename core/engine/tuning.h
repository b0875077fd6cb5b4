#pragma once

#include "core/engine/engine.h"
#include "core/search/tuning.h"

namespace espalier {

/// Searches for steps that make the state after `steps` faster, and verifies the winner. `progress`
/// is called on this thread. After `stop` it ends soon, with its best so far, verified; after
/// `cancel` it throws Cancelled. Otherwise it throws as measureState does.
TuneResult tuneState(Engine& engine, const Steps& steps, const TuneSettings& settings,
                     const std::function<void(const TuneProgress&)>& progress = {},
                     const Cancel& stop = {}, const Cancel& cancel = {});

} // namespace espalier
