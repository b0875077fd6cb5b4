#pragma once

#include "core/export/transformed_region.h"
#include "core/load/input.h"
#include "core/measure/staged_check.h"

namespace espalier {

/// The user's C++ file and its source export, each with the region's text in a lambda that a run
/// can call. The region must have a staging. Throws NotExportable.
StagedFiles stageSource(const Input& input, const TransformedRegion& region);

} // namespace espalier
