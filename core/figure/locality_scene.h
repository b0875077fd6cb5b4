#pragma once

#include "core/figure/scene.h"
#include "core/trace/cache.h"

namespace espalier {

/// The original and the new order side by side, after `done` instances of each: the arrays as cache
/// lines, of which those flash that were missed in the last `flash` instances, and below them a
/// chart of the misses so far.
Scene localityScene(const Locality& locality, int done, int flash = 1);

} // namespace espalier
