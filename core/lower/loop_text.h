#pragma once

#include "core/legality/order.h"
#include "core/lower/affine.h"
#include "core/model/state.h"

#include <map>

namespace espalier {

/// A value as a person writes it: "min(n, 2i + 1)".
std::string mathText(const Affine& value);

/// Each loop as a person reads it, without the cost of an AST: "for i: 0 ≤ i < n".
std::map<LoopRef, std::string> describeLoops(const State& state, const Order& order);

} // namespace espalier
