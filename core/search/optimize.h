#pragma once

#include "core/model/state.h"
#include "core/search/plan.h"
#include "core/search/planner/budget.h"
#include "core/target/target.h"

namespace espalier {

/// Steps that should make a legal state faster on the target, chosen without running
/// anything. Each of them is legal. Throws NotApplicable if the state cannot be checked.
/// `threaded` is as in planner::Goal.
CallPlan optimize(const State& state, const Target& target,
                  const planner::Budget& budget = planner::Budget(),
                  const std::optional<State>& threaded = {});

} // namespace espalier
