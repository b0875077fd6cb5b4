#pragma once

#include "core/trace/window.h"

namespace espalier {

/// Fills in the trace's arrays, in the program's order, and the accesses of its points.
void addAccesses(Trace& trace, const Program& program, const Window& window);

} // namespace espalier
