#pragma once

// The door to traces and figures. The calls that take an Engine block, and follow its rules; making
// a Scene from their results is quick, on any thread.

#include "core/engine/engine.h"
#include "core/figure/memory.h"
#include "core/figure/space.h"

namespace espalier {

/// To compare two states, trace one, and ask for its Trace::sizes in the other.
Trace traceState(Engine& engine, const Steps& steps, const TraceRequest& request = {},
                 const Cancel& cancel = {});

/// Simulates the original and the state at larger sizes than a figure has. Takes about a second.
CacheComparison compareCaches(Engine& engine, const Steps& steps, const Cancel& cancel = {});

/// The tree as a diagram: its loops and statements, or isl's nodes.
Scene treeScene(const TreeView& tree, bool raw = false);

} // namespace espalier
