#pragma once

#include "core/export/transformed_region.h"
#include "core/load/input.h"

namespace espalier {

/// The user's C file with these regions replaced. All other bytes stay as they are, but for the
/// regions' own pragmas, and the definitions that go before the changed functions.
std::string exportSource(const Input& input, std::vector<TransformedRegion> regions);

} // namespace espalier
