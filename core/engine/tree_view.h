#pragma once

#include "core/engine/views.h"
#include "core/legality/properties.h"

namespace espalier {

/// `properties` may be empty, and the rows then have no badges.
TreeView viewTree(const State& state, const std::map<LoopRef, LoopProperties>& properties);

} // namespace espalier
