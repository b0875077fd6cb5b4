#pragma once

#include "core/lower/code.h"

namespace espalier {

/// Shortens an inspector's loops. The notes of one array or row add up to a range, so the two ends
/// of a loop that moves an element evenly stand for all its iterations.
code::Block withEndsOfSweeps(code::Block loops);

} // namespace espalier
