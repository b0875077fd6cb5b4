#pragma once

// Packing into a buffer whose dimensions are loops, so that those loops read it in sequence.

#include "core/steps/storage.h"

namespace espalier {

/// Those of `uses`, all to one array below `loop`, that read an element which only the loops of
/// `layout` and those around `loop` decide. Refuses if there are none, or if the loop writes an
/// element before one of them reads it.
std::vector<LoopAccess> readsToLayOut(const State& state, const Order& order, const LoopRef& loop,
                                      const std::vector<LoopRef>& layout,
                                      const std::vector<LoopAccess>& uses, const std::string& aim);

/// Sends those reads to buffers that are filled before the loop.
State layOut(const State& state, const LoopRef& loop, const std::vector<LoopRef>& layout,
             const std::vector<LoopAccess>& reads, const std::string& aim);

} // namespace espalier
