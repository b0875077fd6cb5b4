#pragma once

#include "core/frontend/c/cxx/translation.h"

namespace espalier::c {

/// What lets a run call the region's own C++ text on made-up data. `variables` are those of the
/// region, and `used` has the fields that its translation mentions.
CxxStaging stagingOf(const RegionDescription& region, const std::vector<const VarDecl*>& variables,
                     const Scope& scope, const std::set<const Decl*>& used);

} // namespace espalier::c
