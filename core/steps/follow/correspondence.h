#pragma once

#include "core/model/state.h"

#include <map>
#include <set>

namespace espalier {

/// What the parts of a program have become after an edit of its source. Each map is one to one, and
/// lacks whatever is gone or cannot be told from something else.
struct Correspondence {
  std::map<std::string, std::string> statements;
  std::map<std::string, std::string> arrays;
  std::map<std::string, std::string> parameters;
  std::map<LoopId, LoopId> loops;
  /// Those of the old statements whose iterators are no longer the same, in the same order.
  std::set<std::string> reshaped;
};

/// For two states without steps. Statements are matched by their text, iterators, domains and
/// accesses; loops, arrays and renamed parameters by the part that they play in those statements.
Correspondence matchPrograms(const State& before, const State& after);

} // namespace espalier
