#pragma once

// The ways to run a block of a nest's outer iterations at once, and what each should gain.

#include "core/search/planner/block_cost.h"
#include "core/search/planner/draft.h"

namespace espalier::planner {

/// The main statement's loops: the serial ones at its inner end, and those around them.
struct Chain {
  std::vector<Tracked> outer;
  std::vector<Tracked> serial;
  /// The iterations of short loops inside the serial ones, as over x, y and z. Each has its own
  /// sums.
  long unrolled = 1;
};

struct Candidate {
  Draft draft; ///< With the variables that the loops need made private.
  Tracked lanes;
  std::optional<Tracked> rows;
  std::set<std::string> packed;
  std::vector<RegisterBlock> blocks;
  long width = 1;
  bool ragged = false; ///< The ends of a serial loop differ among its lanes.
  int position = 0;    ///< Inner loops come first, and win a tie.
};

/// Works out the candidate's operands to pack, its width, and its blocks with the fastest first.
void findBlocks(Candidate& candidate, const Chain& chain, const BlockSide& lanes,
                const BlockSide& rows);

} // namespace espalier::planner
