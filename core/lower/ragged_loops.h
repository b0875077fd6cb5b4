#pragma once

// A loop whose ends differ among the iterations of a block, as in `for (j = 0; j < i; j++)`.

#include "core/lower/lanes.h"
#include "core/lower/plain_statements.h"

namespace espalier {

/// Each iteration of the block runs its head, then the common part, and then its tail.
struct RaggedLoop {
  code::Block bounds; ///< Declares the ends of the common part.
  std::optional<code::Node> head;
  code::Node common;
  std::optional<code::Node> tail;
};

/// None unless the loop counts up, between ends that move evenly from one iteration to the next.
std::optional<RaggedLoop> splitRagged(const code::Node& loop, const Lanes& lanes,
                                      const NameMaker& name);

} // namespace espalier
