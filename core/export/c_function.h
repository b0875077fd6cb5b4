#pragma once

#include "core/export/transformed_region.h"

namespace espalier {

/// A C file that compiles alone, and defines the region as the function `name` of its variables.
/// Where the assumptions fail it runs the original order, or calls `fallback` if that is given: a
/// function with the same parameters that is defined elsewhere.
std::string exportCFunction(const TransformedRegion& region, const std::string& name,
                            const std::string& fallback = {});

/// `code` with the results as a guard must see them: where they live, and not as copies.
std::string resultsInPlace(const RegionDescription& region, std::string code);

/// The name of the function that holds the region, or "kernel" where that would not do.
std::string exportedFunctionName(const RegionDescription& region);

} // namespace espalier
