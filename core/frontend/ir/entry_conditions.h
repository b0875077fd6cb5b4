#pragma once

#include "core/frontend/ir/search.h"

namespace espalier::ir {

/// constant + the sum of coefficient * port >= 0
struct Inequality {
  int64_t constant = 0;
  std::map<int, int64_t> coefficients; ///< By position in Outline::ports.
};

/// For each port that the region computes itself, such as `grid->n`, inequalities that hold
/// whenever it does so. Where they fail, the memory that it is loaded from need not exist.
std::map<int, std::vector<Inequality>> entryConditions(const FoundRegion& region,
                                                       Analyses& analyses);

} // namespace espalier::ir
