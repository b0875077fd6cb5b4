#pragma once

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Fills in what OpenMP's directives say of a region that is otherwise described: its `threading`,
/// and the part of each statement in that. Throws Refusal where a team of several threads would
/// not do what the model, which is of one thread, says.
void describeThreading(RegionDescription& region, const Nest& nest, const Scope& scope);

} // namespace espalier::c
