#pragma once

#include "core/export/transformed_region.h"
#include "core/load/input.h"

namespace espalier {

/// The input's module, in which the transformed code runs in place of `description`, one of the
/// input's regions, wherever the assumptions hold.
std::string exportLlvm(const Input& input, const RegionDescription& description,
                       const TransformedRegion& region, const Cancel& cancel);

} // namespace espalier
