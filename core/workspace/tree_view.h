#pragma once

#include "core/legality/properties.h"
#include "core/workspace/views.h"

namespace espalier {

/// `properties` may be empty, and the rows then have no badges.
TreeView viewTree(const State& state, const std::map<LoopRef, LoopProperties>& properties);

} // namespace espalier
