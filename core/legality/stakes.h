#pragma once

// How much a refusal weighs.

#include "core/legality/violation.h"
#include "core/model/state.h"

namespace espalier {

/// `legal`, the parameter values at which the violations do not occur, without the parts in which
/// that is only because a loop is short. An interchange that is legal when `n <= 2` is of no use,
/// while one that is legal when `k >= n` may be just what the caller needs.
isl::set withoutDegenerateSizes(const State& state, const std::vector<Violation>& violations,
                                const isl::set& legal);

/// The floating-point reductions whose reassociation would make the state legal; none if anything
/// else is wrong with it.
std::vector<std::string> reorderedReductions(const State& state,
                                             const std::vector<Violation>& violations);

} // namespace espalier
