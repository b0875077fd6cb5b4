#pragma once

#include "core/lower/code.h"

namespace espalier {

/// A region's function gets an array as a pointer, and an OpenMP clause that names it would copy
/// just that pointer. So `body` gets a real array, which is filled before it and stored after it.
code::Block withRealArrays(code::Block body, const RegionDescription& region);

/// The variable with its type as the source declares it, if it is an array of a known size.
std::optional<Expr> declaredArray(const RegionDescription& region, const std::string& variable);

} // namespace espalier
