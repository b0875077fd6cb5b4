#pragma once

// Lets the driver see which way a call took through the guard.

#include "core/lower/lower.h"

namespace espalier {

/// Defines the variable that the driver clears before a call, and reads after it. The call leaves
/// -1 there if the new loops ran, and else a position in what `traceTests` returns.
std::string outcomeDefinition();

/// The statement to run after the new loops.
code::Block markNewLoops();

/// Makes each of the guard's tests record its failure. Returns what each failure means, as in "its
/// test n >= 4 failed". The first stands for the conditions of its #if.
std::vector<std::string> traceTests(RunTimeGuard& guard);

} // namespace espalier
