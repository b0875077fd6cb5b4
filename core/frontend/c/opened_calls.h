#pragma once

// A call of a small function that only computes a number, such as `clamp(v, 0, 255)`, is kept as
// the use of a macro is. It prints as the call, and vectors and reductions see its formula.

#include "core/frontend/c/bodies.h"

namespace espalier::c {

/// The call in that form if it can take it, and else `plain`, which is how it was read.
Code opened(const CallExpr* call, Code plain, const BodyContext& context, const Unit& unit);

} // namespace espalier::c
