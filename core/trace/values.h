#pragma once

#include "core/trace/timeline.h"

namespace espalier {

/// Computes an illegal trace on sample numbers, in its own order and in the reference order, and
/// notes where they differ: in Trace::wrongValues and StaleRead::values. Points that share a tick
/// all read before any of them writes, which is one of the ways in which threads may run. If a
/// race does no harm that way, its later end is run first.
/// It notes nothing if a statement has no body, or does more than arithmetic on known elements.
void addWrongValues(Trace& trace, const Program& program, const Window& window,
                    const Timeline& order);

} // namespace espalier
