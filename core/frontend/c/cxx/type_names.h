#pragma once

#include "core/model/description.h"

namespace espalier::c {

/// The declarations inside a statement, and the operands of sizeof, are kept as text. This makes a
/// node of each name in them that C++ writes otherwise, so that the printer need not search.
void liftTypeNames(RegionDescription& region);

} // namespace espalier::c
