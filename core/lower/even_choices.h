#pragma once

// A test of the iterators, as for padding, comes out the same in all lanes of most blocks.

#include "core/lower/lanes.h"

namespace espalier {

/// What a statement does in a block where its first test comes out one way throughout.
struct EvenChoice {
  std::vector<Expr> conditions; ///< That it does, from the two ends of the block.
  Expr code;
};

/// None unless the ends can tell that, and the statement makes the test in every case.
std::optional<EvenChoice> evenChoiceIn(const Expr& statement, const Lanes& lanes);

} // namespace espalier
