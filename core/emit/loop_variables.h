#pragma once

#include "core/legality/order.h"
#include "core/model/state.h"

#include <map>
#include <set>

namespace espalier {

/// The C variable of a loop. One that has a source iterator's name holds that iterator's value.
struct LoopVariable {
  std::string name;
  bool source = false;  ///< It is a source iterator, of type `type`.
  bool negated = false; ///< It holds minus the loop's value, and so counts down.
  std::string type = "long";
  bool exactType = false; ///< A macro hides a use of it, so it cannot be declared wider.
};

std::map<LoopRef, LoopVariable> loopVariables(const State& state, const Order& order);

/// Every name that the statement's code could mention.
std::set<std::string> namesUsedBy(const Program& program, const Statement& statement);

/// Every name that means something anywhere in the region.
std::set<std::string> namesUsedBy(const Program& program);

} // namespace espalier
