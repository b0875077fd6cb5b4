#pragma once

// The part of the cost model that follows data through the caches.

#include "core/search/planner/shape.h"

#include <span>

namespace espalier::planner {

/// Accesses that load the same lines, by the one that reaches most.
struct Stream {
  std::size_t statement = 0; ///< A position among the statements.
  const AccessShape* access = nullptr;
  Reach reach;
  bool written = false;
  std::size_t first = statement; ///< The earliest statement that touches most of those lines.
};

/// What the statements touch in one run of their loops at that depth.
std::vector<Stream> streamsAt(std::span<const StatementShape* const> statements, std::size_t depth);

struct CacheLevel {
  double bytes = 0;
  double lineCycles = 0; ///< To fill a line, where the processor sees the next ones coming.
  double jumpCycles = 0; ///< To begin at a new place.
};

/// Which statement gets the lines that several use: the one that reaches most of them, or the one
/// that runs first, and so is seen to wait for them.
enum class Charged { Widest, First };

/// For each statement, the cycles that go to filling that cache. What one iteration of a loop
/// touches is taken to stay for the next if it fits, so the loop loads each of its lines once.
std::vector<double> fillingCycles(std::span<const StatementShape* const> statements,
                                  const CacheLevel& cache, Charged charged = Charged::Widest);

} // namespace espalier::planner
