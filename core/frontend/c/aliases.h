#pragma once

#include "core/frontend/c/arrays.h"

namespace espalier::c {

/// The model takes different names for different memory. This throws Refusal where the function
/// shows otherwise, and lists as assumptions the overlaps that generated code does not test.
void checkAliases(const std::vector<Array>& arrays, Scope& scope);

} // namespace espalier::c
