#pragma once

#include "core/trace/timeline.h"

namespace espalier {

/// Adds the direct dependences, and for an illegal verdict the witness and the first stale read.
/// `order` is the one that the trace's points came from.
void addArrows(Trace& trace, const Program& program, const Window& window, const Timeline& order,
               const Verdict& verdict);

} // namespace espalier
