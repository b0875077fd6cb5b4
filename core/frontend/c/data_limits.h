#pragma once

#include "core/frontend/c/loop_header.h"

namespace espalier::c {

/// Reads the test of a loop whose start or end is not affine. Each part of an && must compare the
/// iterator with something else, or be affine. The former go into the `bounds` of the iterations,
/// and the latter into their `domain`, which is a part of `reachable`. Throws NotAffine.
void boundByData(const LoopParts& loop, const isl::set& reachable, Scope& scope,
                 Iterations& iterations);

} // namespace espalier::c
