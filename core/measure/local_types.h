#pragma once

#include "core/model/description.h"

#include <string>

namespace espalier {

/// The typedefs, structs and enums that the region needs from its own function, for file scope.
std::string localTypes(const std::string& file, const RegionDescription& region);

} // namespace espalier
