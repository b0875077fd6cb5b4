#pragma once

#include "core/explain/explanation.h"
#include "core/measure/machine_code.h"

namespace espalier {

/// Asks llvm-mca on the executor's machine about one iteration of a loop, without the loops in it.
/// Throws RunError.
CycleEstimate estimateCycles(const Executor& executor, const MachineCode& code, int loop,
                             const Cancel& cancel);

} // namespace espalier
