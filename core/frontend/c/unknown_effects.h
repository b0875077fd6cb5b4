#pragma once

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Draws the consequences of statements that may touch any memory. The checker orders them with the
/// arrays that they could reach; but the model also takes sizes, pointers and scalars that are only
/// read for fixed, and such a statement may change those. Throws Refusal or ReadAgain.
void allowForUnknownEffects(Nest& nest, Scope& scope);

} // namespace espalier::c
