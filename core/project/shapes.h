#pragma once

// The shapes of a nest's calls, which are the sets of values that its parameters take.

#include "core/measure/capture.h"

namespace espalier {

struct CallShape {
  std::vector<long> values; ///< Of shapeParameters.
  long calls = 0;
  long inOneProcess = 0; ///< The most calls that any one process made.
  /// The threads that a parallel loop would get, or negated, those of the team around the call.
  int threads = 1;
  double work = 0;   ///< Of one call, in statement instances.
  double weight = 0; ///< As in CapturedCall.
};

struct ShapeCounts {
  std::vector<CallShape> shapes;
  long total = 0; ///< Also of the calls whose shapes did not fit in the table.
};

/// What runtime/capturing.c left in `folder`, by the number of the nest.
std::map<int, ShapeCounts> readShapes(const std::string& folder);

/// At most `most` of the shapes, with their weights, the heaviest first. Each further one is the
/// shape with the most work that is least like those so far. Every other shape adds its work to the
/// nearest of them.
std::vector<CallShape> representatives(std::vector<CallShape> shapes, std::size_t most);

} // namespace espalier
