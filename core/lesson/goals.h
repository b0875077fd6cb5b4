#pragma once

// The language in which lessons state their goals.

#include "core/lesson/lessons.h"

namespace espalier {

/// Throws Error, which lists the forms there are, if `goal` has none of them.
void checkGoalForm(const std::string& goal);

GoalResult judgeGoal(Engine& engine, const Steps& steps, const std::string& goal,
                     const Cancel& cancel);

} // namespace espalier
