#pragma once

#include "core/export/transformed_region.h"
#include "core/load/input.h"

namespace espalier {

/// The region's steps on the file's other instantiations of its C++ template. It leaves out each
/// on which a step does not apply or is not legal, as when a sum of integers became one of doubles.
std::vector<TransformedRegion> otherInstantiations(const TransformedRegion& region,
                                                   const Input& input);

} // namespace espalier
