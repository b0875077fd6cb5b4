#pragma once

#include "core/legality/order.h"
#include "core/model/state.h"

#include <map>
#include <set>

namespace espalier {

/// The C variable of a loop. One that has a source iterator's name holds that iterator's value.
struct LoopVariable {
  std::string name;
  bool source = false;  ///< It is a source iterator.
  bool negated = false; ///< It holds minus the loop's value, and so counts down.
  long leastBits = 64;  ///< Of its signed type, which is wider where its bounds need that.
};

std::map<LoopRef, LoopVariable> loopVariables(const State& state, const Order& order);

/// Every name that means something anywhere in the region, or that the file has reserved.
std::set<std::string> namesUsedBy(const Program& program);

} // namespace espalier
