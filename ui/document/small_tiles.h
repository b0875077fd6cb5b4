#pragma once

#include "core/engine/engine.h"
#include "core/trace/trace.h"

namespace espalier::ui {

/// A trace in which tiles can be seen. One tile of a useful size would fill a whole figure, so
/// where the steps are legal with tiles a few points wide too, those are traced, and Trace::note
/// and Trace::reduced say so.
/// With `manyTiles`, the sizes give several tiles a side, and more points than a figure could show.
Trace traceWithSmallTiles(Engine& engine, const Steps& steps, const Cancel& cancel,
                          bool manyTiles = false);

} // namespace espalier::ui
