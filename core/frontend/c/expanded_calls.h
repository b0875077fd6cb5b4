#pragma once

// A guard finds the elements behind a subscript that is not affine by computing that subscript
// beforehand, so it must see it. Where a small function holds one, as `pixel(image, row, column)`
// may, the function's code takes the place of the call in the statement's body.

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Whether the function only computes values, returns early, and then returns a value or makes one
/// assignment; and whether this is the statement's only call of it.
bool canExpand(const CallExpr* call, const Statement& statement, const Scope& scope);

/// The function's code with the arguments for its parameters.
Code expansionOf(const CallExpr* call, const BodyContext& context, const Unit& unit);

/// What the function returns, if it only computes that, with a Subscript for each parameter.
std::optional<Code> formulaOf(const FunctionDecl* function, const BodyContext& context,
                              const Unit& unit);

} // namespace espalier::c
