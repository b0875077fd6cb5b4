#pragma once

// The names that the user's source has for a region's integers.

#include "core/model/description.h"
#include "core/target/run_settings.h"

namespace espalier {

/// Each spelling of the source that is not the model's, with the name of its parameter: `max` for
/// `max_`, `grid->n` for `grid_n`.
std::map<std::string, std::string> parameterAliases(const RegionDescription& region);

/// The same values under the names of the model. One under the source's spelling wins.
Sizes inModelNames(const Sizes& sizes, const RegionDescription& region);

/// The variables and fields that a derivation reads, and last its target.
std::vector<Expr> operandsOf(const Derivation& derivation);

} // namespace espalier
