#pragma once

#include <isl/cpp.h>

namespace espalier {

/// The number of points in a bounded set without parameters. It is exact for boxes; other shapes
/// are measured in up to `slices` places along each dimension.
double countPoints(const isl::set& points, int slices);

} // namespace espalier
