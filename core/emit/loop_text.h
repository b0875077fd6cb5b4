#pragma once

#include "core/legality/order.h"
#include "core/model/state.h"

#include <map>

namespace espalier {

/// Each loop as a person reads it, without the cost of an AST: "for i: 0 ≤ i < n".
std::map<LoopRef, std::string> describeLoops(const State& state, const Order& order);

} // namespace espalier
