#pragma once

#include "core/frontend/ir/body.h"

namespace espalier::ir {

/// Adds the nest's statements to the region, and an array of rank 0 for each value that passes
/// between them. Domains are left to the caller.
void describeStatements(Vocabulary& vocabulary, const Places& places, RegionDescription& region);

/// "i, j"
std::string iteratorList(const StatementInfo& statement);
/// "S0[i, j]"
std::string instanceOf(const StatementInfo& statement);

} // namespace espalier::ir
