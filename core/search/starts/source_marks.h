#pragma once

// The source's OpenMP directives as marks on the loops of the original tree.

#include "core/load/input.h"
#include "core/model/state.h"

namespace espalier {

/// The region's original state, with `parallel` on each loop that the source shares among threads
/// and `vector` on each under `omp simd`, where the checker accepts that mark.
State withSourceMarks(State original, const Input& input);

} // namespace espalier
