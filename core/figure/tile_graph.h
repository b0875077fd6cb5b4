#pragma once

#include "core/trace/trace.h"

#include <map>
#include <set>

namespace espalier {

/// When each of these tiles (TracePoint::tile) runs, counting from 1. Tiles that different threads
/// can run side by side have the same number.
std::map<int, int> tileOrder(const Trace& trace, const std::set<int>& tiles);

/// How some of a trace's tiles depend on each other.
struct TileGraph {
  struct Edge {
    int source = 0;
    int sink = 0;
    bool broken = false;
  };
  /// Without those that two others imply, unless they are broken.
  std::vector<Edge> edges;
  /// Each tile's wavefront, from 1: it waits only for tiles of earlier ones. Empty if tiles wait
  /// for each other in a circle, or if data decide what they touch.
  std::map<int, int> wavefronts;
  bool cyclic = false;
};

/// Dependences that lead through other tiles, or through points outside tiles, count for the
/// wavefronts too.
TileGraph tileGraph(const Trace& trace, const std::set<int>& tiles);

} // namespace espalier
