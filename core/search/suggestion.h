#pragma once

#include <string>
#include <vector>

namespace espalier {

/// Steps that should make a loop faster.
struct Suggestion {
  std::vector<std::string> steps;
  std::string reason; ///< Without a full stop: "k walks B by columns, and j does not".
  double gain = 1;    ///< The time before over the time after, as the cost model expects them.
};

} // namespace espalier
