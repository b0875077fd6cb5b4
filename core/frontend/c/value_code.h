#pragma once

// From the model's values back to C, for what the source computes by steps and generated code must
// compute at once. Arithmetic is done in long. `points` are those at which the code runs.

#include "core/frontend/c/place.h"

namespace espalier::c {

Code codeOf(const isl::pw_aff& value, const isl::set& points, Scope& scope);
Code codeOf(const Polynomial& sum, const isl::set& points, Scope& scope);
/// An integer or a pointer that has one of these values at each of the points.
Code codeOf(const Position& position, const isl::set& points, Scope& scope);

/// The code with `a[i + j]` for each `(a + i)[j]`, and with `a[i]` for each `*(a + i)`.
Code withPlainSubscripts(Code code);

} // namespace espalier::c
