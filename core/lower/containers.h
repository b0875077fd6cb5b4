#pragma once

#include "core/lower/memory_use.h"

namespace espalier {

/// All elements of the std::vector or std::span that holds the array, if one at a fixed place does.
/// A valid subscript stays among them, whatever it is computed from.
std::optional<ElementRange> wholeContainer(const Array& array, const RegionSource& source);

} // namespace espalier
