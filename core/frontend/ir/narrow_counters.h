#pragma once

#include "core/frontend/ir/outline.h"

namespace espalier::ir {

/// The assumption that `value` lies in [least, most] wherever `block` runs.
struct RangeAssumption {
  Value* value = nullptr;
  BasicBlock* block = nullptr;
  int64_t least = 0;
  int64_t most = 0;
};

/// Gives each counter of 8 or 16 bits a twin of 32, which conditions test in its place. That is
/// right under the assumptions returned; Polly would assume that an unsigned char stays below 128.
std::vector<RangeAssumption> widenCounters(Outline& outline);

} // namespace espalier::ir
