#pragma once

// A loop within one statement, or in a function that it calls, is no loop of the model. Yet its
// counters tell which elements the statement may touch: with
//
//     for (int j = 0; j < m; j++) if (a[i * m + j] > 0) break;
//
// it reads a part of row i, and not anything in `a`. So while such a loop is read, each variable
// that it only counts up or down stands for a symbol, which ranges from its start to where the test
// fails. The variable loses the symbol where it is changed.

#include "core/frontend/c/loop_header.h"

namespace espalier::c {

/// Gives the loop's counters their symbols in Scope::ranged, and takes those of all else that it
/// changes. Returns the points of the evaluator's domain at which its test may run. The variables
/// that are `copied` into others before the loop get none.
isl::set rangeCounters(const LoopParts& loop, const Evaluator& around,
                       const std::vector<const VarDecl*>& copied);

/// Gives symbols to the counters that such loops left before the statement, and that its subscripts
/// use, as `j` in `while (j >= 0 && a[j] > key) j--; a[j + 1] = key;`. Returns the points of the
/// evaluator's domain with the values that they can have, or nothing if there is no such counter.
std::optional<isl::set> rangeCountersLeft(Items code, const Evaluator& around);

} // namespace espalier::c
