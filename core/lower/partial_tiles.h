#pragma once

#include "core/legality/order.h"
#include "core/model/state.h"

namespace espalier {

/// The instances that the bands with isolated tiles leave outside those.
isl::union_set inPartialTiles(const State& state, const Order& order);

} // namespace espalier
