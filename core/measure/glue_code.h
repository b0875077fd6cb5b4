#pragma once

// The C code through which the driver reaches a region's storage, and calls it.

#include "core/measure/places.h"

namespace espalier {

/// Defines `espalier_glue` of runtime/glue.h, for these places.
std::string glueCode(const RegionDescription& region, const std::vector<Place>& places);

/// Defines `espalier_call`, which passes the driver's variables to `function`.
std::string entryCode(const RegionDescription& region, const std::string& function);

} // namespace espalier
