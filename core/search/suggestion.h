#pragma once

#include <string>
#include <vector>

namespace espalier {

/// Steps that should make a loop faster.
struct Suggestion {
  std::vector<std::string> steps;
  std::string reason; ///< Without a full stop: "k walks B by columns, and j does not".
};

} // namespace espalier
