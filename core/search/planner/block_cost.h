#pragma once

// The part of the cost model for the processor: what an innermost loop costs, when several
// iterations of the loops around it may run in lockstep.

#include "core/model/description.h"
#include "core/target/target.h"

#include <vector>

namespace espalier::planner {

/// How many cycles a floating-point sum waits for its last term.
inline constexpr double sumLatency = 4;
/// The share of that wait which is left where a chain has only `length` such iterations, since the
/// processor then starts on the next chains.
double unhiddenWait(double length, double operations);
/// What it takes to begin a new row in memory, while several others are on their way.
inline constexpr double jumpCycles = 30;

/// What one instance of a statement computes, in additions.
struct Work {
  double operations = 0;
  double calls = 0;        ///< The part of them that no vector can do.
  bool roots = false;      ///< It takes a square root, for which compilers give up vectors.
  bool conditions = false; ///< Parts of it run only in some instances.

  Work& operator+=(const Work& other);
};
Work workOf(const StatementInfo& statement);

/// An element that the innermost loop reads, or a variable that it updates.
struct Operand {
  bool inLanes = false;  ///< It differs from lane to lane.
  bool inRows = false;   ///< It differs among the iterations of the loop around the lanes.
  bool stays = false;    ///< It is the same throughout the innermost loop, so it takes registers.
  bool gathered = false; ///< Its lanes do not lie side by side.
  bool jumps = false;    ///< Each iteration reads another row of an array that no cache holds.
  bool stores = false;
};

/// The loop that runs in lanes, or the one around it whose iterations are the block's rows.
struct BlockSide {
  long length = 1;
  long edges = 0; ///< The iterations that must run alone.
};

struct InnerLoop {
  std::vector<Operand> operands;
  double operations = 1;
  double calls = 0;   ///< As in Work.
  double latency = 0; ///< For which an iteration waits for the one before it.
  long width = 1;     ///< The lanes of a vector.
  BlockSide lanes;
  BlockSide rows;
};

struct RegisterBlock {
  long rows = 1;
  long vectors = 1;
  double gain = 1; ///< The time of the loops as they are, over the time with this block.
};

/// Of one iteration in one lane, with that block.
double cyclesEach(const InnerLoop& loop, long rows, long vectors);

/// Whether filling lanes one by one is most of its work.
bool mostlyGathers(const InnerLoop& loop);

/// The blocks that fit the target's registers, the fastest first.
std::vector<RegisterBlock> rankBlocks(const InnerLoop& loop, const Target& target);

} // namespace espalier::planner
