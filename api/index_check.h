#pragma once

// Subscripts that depend on data are checked by a rehearsal: the original loops run first with a
// test on each access, and then the arrays get their contents back.

#include "api/call_frame.h"
#include "core/target/target.h"

namespace espalier {

/// Whether running the region twice does no harm: it calls nothing with unknown effects.
bool canRehearse(const Program& original);

struct Rehearsal {
  std::string code;     ///< A C file that defines espalier_call, of the type RehearsalEntry.
  bool complete = true; ///< No pointer goes to a function, whose accesses would have no test.
};

/// Works with isl.
Rehearsal rehearsalOf(const CallContract& contract, const State& original, const Target& target);

using RehearsalEntry = void (*)(void** variables, void* limits);

/// Leaves the arrays as they were, and uses up the frame. Throws Error if a subscript leaves its
/// array.
void rehearse(RehearsalEntry entry, const CallContract& contract, CallFrame& frame);

} // namespace espalier
