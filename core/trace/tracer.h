#pragma once

#include "core/model/state.h"
#include "core/trace/cache.h"
#include "core/trace/trace.h"

namespace espalier {

/// Plays the state at small sizes. Arrows are broken only if `verdict`, the state's, is illegal.
Trace traceOf(const State& state, const Verdict& verdict, const TraceRequest& request);

/// Plays both states through one cache, at the same small sizes.
Locality localityOf(const State& before, const State& after, const Sizes& sizes, CacheShape cache);

/// Simulates both states at the same sizes.
CacheComparison compareCaches(const State& before, const State& after);

} // namespace espalier
