#pragma once

// A simulated cache: fully associative, least recently used out first. Arrays lie row by row, each
// at the start of a line. Scalars stay in registers.

#include "core/trace/trace.h"

namespace espalier {

/// The default suits the small sizes of a figure.
struct CacheShape {
  long bytes = 512;
  int lineBytes = 32;

  /// "16 KB in lines of 64 bytes"
  std::string toString() const;
  long cellsPerLine(const TracedArray& array) const;
};

struct CacheRun {
  CacheShape shape;
  long accesses = 0;
  long misses = 0;
  std::vector<long> missesByArray;         ///< As in Trace::arrays.
  std::vector<std::vector<bool>> resident; ///< For each array and cell, at the end.
};

/// Plays the points whose tick is at most `lastTick`, or all. Takes about a millisecond for a
/// figure.
CacheRun simulateCache(const Trace& trace, CacheShape shape, std::optional<int> lastTick = {});

struct CacheMiss {
  int point = 0; ///< A position in Trace::points.
  int array = 0;
  long line = 0; ///< Its number in the array.
};

/// All the misses of the trace, in order.
std::vector<CacheMiss> missesOf(const Trace& trace, CacheShape shape);

/// An order as one thread runs it, so that each point has a tick of its own.
struct CacheReplay {
  Trace trace; ///< Without arrows.
  std::vector<CacheMiss> misses;
};

/// The original order and another, in one cache.
struct Locality {
  CacheShape cache;
  CacheReplay before;
  CacheReplay after;

  /// Of the longer of the two.
  int instances() const { return std::max(before.trace.ticks, after.trace.ticks); }
};

/// Misses of the original order and of another, in caches of several sizes.
struct CacheComparison {
  struct Row {
    CacheShape shape;
    long before = 0;
    long after = 0;
  };
  std::string note; ///< That it is simulated, and at which sizes.
  /// A sentence, if the sizes are too small for the tiles. No figure then shows the rows.
  std::string whyMisleading;
  long accessesBefore = 0;
  long accessesAfter = 0;
  std::vector<Row> rows; ///< Smallest cache first; none if the input has no accesses.
  int telling = 0;       ///< The row in which the two differ most.
};

} // namespace espalier
