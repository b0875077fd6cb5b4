#pragma once

#include "core/export/report.h"
#include "core/workspace/history.h"

namespace espalier {

/// Gives the report's states, which are those that lead to the history's current one, their plans,
/// stages and reasons.
void addPlans(Report& report, const History& history);

} // namespace espalier
