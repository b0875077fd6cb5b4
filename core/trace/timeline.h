#pragma once

// The instances in a window, in the order of a tree.

#include "core/trace/window.h"

namespace espalier {

class Timeline {
public:
  /// Points have no accesses yet.
  Timeline(const Program& program, const Tree& root, const Window& window);

  std::vector<TracedLoop> loops;
  std::vector<std::vector<int>> nests;
  std::vector<TracePoint> points; ///< By tick.
  int ticks = 0;

  /// Whether `first` is sure to have run when `second` starts.
  bool precedes(const TracePoint& first, const TracePoint& second) const;

private:
  /// A loop, or a choice among the children of a sequence or set.
  struct Level {
    int member = -1; ///< A position in TracePoint::values, for a loop.
    int child = 0;
    bool parallel = false;
    bool unordered = false;
    bool tile = false;
    bool inLanes = false;
  };
  using Points = std::vector<TracePoint>::iterator;

  void addNest(const Tree& root, const Path& leaf);
  void addPoints(const Program& program, const Tree& root, const Path& leaf, const Window& window);
  long timeAt(const TracePoint& point, std::size_t level) const;
  /// The first level at which the two differ, or the number of levels.
  std::size_t parting(const TracePoint& first, const TracePoint& second) const;
  bool less(const TracePoint& first, const TracePoint& second) const;
  void numberTiles();
  /// Gives ticks from `start` to sorted points that agree above `level`, and returns the next one.
  int giveTicks(Points begin, Points end, std::size_t level, int start);

  std::vector<std::vector<Level>> levels_; ///< For each nest.
};

} // namespace espalier
