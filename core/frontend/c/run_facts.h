#pragma once

// What a run needs to know of the file, so that it can build a region there, and nothing else.

#include "core/frontend/c/unit.h"

namespace espalier::c {

/// Fills `changedMacros` and `callees` of a source whose spans are set, and adds to
/// `localDeclarations` the variables of other files that called functions use.
void describeForRuns(RegionSource& source, Items items, const Unit& unit);

std::vector<ExternalFunction> externalFunctions(const Unit& unit);

} // namespace espalier::c
