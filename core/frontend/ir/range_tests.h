#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// Spells out `(unsigned)i < 64` as `i >= 0 && i < 64` where i starts below zero. Polly would
/// assume that it never is, and so find that the loop cannot run.
void spellOutRangeTests(Function& function);

} // namespace espalier::ir
