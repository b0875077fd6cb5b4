#pragma once

#include "core/frontend/ir/nest.h"

namespace espalier::ir {

/// The stretch as a region. `analyses` are those of its function. Throws Unsupported.
RegionDescription describeRegion(const Stretch& stretch, Analyses& analyses, const Places& places,
                                 ErrorPaths errorPaths);

} // namespace espalier::ir
