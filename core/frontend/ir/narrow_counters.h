#pragma once

#include "core/frontend/ir/outline.h"

namespace espalier::ir {

/// Gives each counter of 8 or 16 bits a twin of 32 that does not wrap around, and takes its value
/// as a remainder of the twin's. Polly models that exactly, where it would assume that the counter
/// stays below 128.
void widenCounters(Outline& outline);

} // namespace espalier::ir
