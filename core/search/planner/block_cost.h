#pragma once

// What an innermost loop costs when several iterations of the loops around it run in lockstep.

#include "core/target/target.h"

#include <vector>

namespace espalier::planner {

/// An element that the innermost loop reads, or a variable that it updates.
struct Operand {
  bool inLanes = false;  ///< It differs from lane to lane.
  bool inRows = false;   ///< It differs among the iterations of the loop around the lanes.
  bool stays = false;    ///< It is the same throughout the innermost loop, so it takes registers.
  bool gathered = false; ///< Its lanes do not lie side by side.
  bool jumps = false;    ///< Each iteration reads another row of an array that no cache holds.
};

/// The loop that runs in lanes, or the one around it whose iterations are the block's rows.
struct BlockSide {
  long length = 1;
  long edges = 0; ///< The iterations that must run alone.
};

struct InnerLoop {
  std::vector<Operand> operands;
  double operations = 1;
  long width = 1; ///< The lanes of a vector.
  BlockSide lanes;
  BlockSide rows;
};

struct RegisterBlock {
  long rows = 1;
  long vectors = 1;
  double gain = 1; ///< The time of the loops as they are, over the time with this block.
};

/// The blocks that fit the target's registers, the fastest first.
std::vector<RegisterBlock> rankBlocks(const InnerLoop& loop, const Target& target);

} // namespace espalier::planner
