#pragma once

#include "core/engine/engine.h"
#include "core/trace/cache.h"

namespace espalier {

/// Plays the original and the state through one cache, at the same sizes. Parameters without a size
/// get one that shows the state's tiles.
Locality playLocality(Engine& engine, const Steps& steps, const Sizes& sizes, CacheShape cache,
                      const Cancel& cancel = {});

} // namespace espalier
