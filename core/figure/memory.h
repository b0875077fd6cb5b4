#pragma once

#include "core/figure/scene.h"
#include "core/trace/cache.h"

namespace espalier {

/// The arrays as grids at a tick: what is read and written then, what was touched before, and what
/// the simulated cache holds. Before the start, `tick` is -1.
Scene memoryScene(const Trace& trace, int tick, CacheShape cache = {});

/// Bars for the misses before and after, at each size of cache.
Scene cacheScene(const CacheComparison& comparison);

} // namespace espalier
