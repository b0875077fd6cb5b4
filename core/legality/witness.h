#pragma once

#include "core/legality/violation.h"
#include "core/model/state.h"

namespace espalier {

/// The verdict for a state with these violations: its smallest witness, as data and as a sentence,
/// and the parameter values for which there is none.
Verdict explain(const State& state, const std::vector<Violation>& violations);

/// The parameter values at which some of the violations occur.
isl::set whereViolated(const std::vector<Violation>& violations);

} // namespace espalier
