#pragma once

#include "core/legality/order.h"
#include "core/lower/affine.h"
#include "core/model/state.h"

#include <map>

namespace espalier {

/// A value as a person writes it: "min(n, 2i + 1)".
std::string mathText(const Affine& value);

/// A loop as a person reads it.
struct LoopText {
  std::string variable;   ///< As the code has it: "j_new".
  std::string definition; ///< Its value in the source's iterators, if it is none of them: "j + i".
  std::string range;      ///< "0 ≤ i < n", or "j = k"; empty if no instance reaches it.
  bool once = false;      ///< It has one iteration.
};

/// Does without the cost of an AST.
std::map<LoopRef, LoopText> describeLoops(const State& state, const Order& order);

} // namespace espalier
