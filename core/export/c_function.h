#pragma once

#include "core/export/transformed_region.h"

namespace espalier {

/// A C file that compiles alone, and defines the region as the function `name` of its variables.
/// Where the assumptions fail it runs the original.
std::string exportCFunction(const TransformedRegion& region, const std::string& name);

/// The name of the function that holds the region, or "kernel" where that would not do.
std::string exportedFunctionName(const RegionDescription& region);

} // namespace espalier
