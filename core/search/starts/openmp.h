#pragma once

// What OpenMP's directives mean, where that is not what the nearest step means.

#include "core/model/state.h"
#include "core/steps/call.h"

namespace espalier {

/// The descriptions of the source's loops, from the outermost around this one down to itself.
/// Empty if a step has made the loop.
std::vector<const LoopDescription*> sourceNest(const State& state, const LoopRef& loop);

/// OpenMP counts tiles in iterations from a loop's first, and `tile` in values from 0.
struct TileAlignment {
  StepCalls steps; ///< They move the loop's values, so that the two agree.
  long size = 1;   ///< In values.
};

/// Throws NotApplicable if the first value is no affine function of the loops around.
TileAlignment alignTiles(const State& state, const LoopRef& loop, long iterations);

/// The distance between the values of two iterations in a row.
long strideOf(const State& state, const LoopRef& loop);

/// The least difference between two values of the loop that a dependence ties together, if any do.
std::optional<long> shortestDependence(const State& state, const LoopRef& loop);

/// Why the reductions along the loops, which the directive is about, race or give another result.
/// Steps find their reductions themselves, but OpenMP does just what the clauses say.
std::string whyReductionsFail(const State& state, const std::vector<LoopRef>& loops,
                              const LoopDirective& directive);

} // namespace espalier
