#pragma once

// The language in which lessons state their goals.

#include "core/lesson/lessons.h"

namespace espalier {

/// A state that is offered for a task.
struct Submission {
  Steps steps;
  std::optional<Measurement> measurement; ///< Its latest, if it was run.
};

struct GoalResult {
  std::string text; ///< In plain words: "The outermost loop around S0 runs in parallel".
  bool met = false;
  std::string value; ///< How things stand: "55%, 360 of 648".

  /// The text, and after it the value.
  std::string toString() const { return value.empty() ? text : text + " (now: " + value + ')'; }
};

/// Throws Error, which lists the forms there are, if `goal` has none of them.
void checkGoalForm(const std::string& goal);

/// Whether only a run can tell.
bool isMeasured(const std::string& goal);

/// In plain words.
std::string describeGoal(const std::string& goal);

GoalResult judgeGoal(Engine& engine, const Lesson& lesson, const std::string& goal,
                     const Submission& work, const Cancel& cancel);

} // namespace espalier
