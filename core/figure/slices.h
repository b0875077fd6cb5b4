#pragma once

#include "core/figure/space.h"

namespace espalier {

/// Views that differ only in their slice, and together show every point of a trace.
struct Slices {
  std::vector<SpaceView> views; ///< In the order in which their first points run.
  std::size_t first = 0;        ///< The one to start with.
};

/// Cuts along the axes that `start` cuts, and starts with its slice. If that would give more than
/// `most` slices, the innermost axes are not cut, so that their points lie on top of each other.
Slices slicesOf(const Trace& trace, const SpaceView& start, std::size_t most);

} // namespace espalier
