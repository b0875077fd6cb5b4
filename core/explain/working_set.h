#pragma once

// How a loop moves through memory, from the planner's shapes of its statements.

#include "core/engine/engine.h"
#include "core/explain/peaks.h"

namespace espalier {

struct LoopRef;

namespace planner {
struct AccessShape;
struct LoopShape;
} // namespace planner

/// Accesses that use the same cache lines.
struct AccessPattern {
  enum class Kind {
    Same,       ///< Each iteration uses the same elements.
    Contiguous, ///< It goes on where the last one ended.
    Strided,    ///< It uses a little of each line, and skips the rest.
    Blocks,     ///< It moves on to other whole lines.
    ByData,
  };
  std::string text; ///< "B[k][j]"
  Kind kind = Kind::Same;
  double stride = 0; ///< In bytes; 0 if it has none, or that is not known.
  bool written = false;
  double iterationBytes = 0; ///< The cache lines that one iteration touches.
  double runBytes = 0;       ///< The same for all iterations.

  /// "the same", "8 B", "7 KB", "next block", "by data"
  std::string strideText() const;
};

/// Taken in the middle of the iterations of the loops around it.
struct WorkingSet {
  std::string name; ///< Of the loop.
  Sizes sizes;
  long iterations = 0;
  std::vector<AccessPattern> accesses; ///< The largest first.
  double iterationBytes = 0;
  double runBytes = 0;
  MemoryLevels levels;
};

/// `loop` is a TreeRow::target or a path. Parameters without a size in `settings` get those of
/// proposeSizes. Builds and runs nothing.
WorkingSet workingSetOf(Engine& engine, const Steps& steps, const std::string& loop,
                        const RunSettings& settings, const Cancel& cancel = {});

/// As steps call the loop, unless they need its path.
std::string readableName(const State& state, const LoopRef& loop);

struct Statement;
struct Program;
/// Without its bytes for one iteration.
AccessPattern patternOf(const Program& program, const Statement& statement,
                        const planner::AccessShape& access, const planner::LoopShape& loop);

} // namespace espalier
