#pragma once

// Whether a student has met a task.

#include "core/lesson/goals.h"

namespace espalier {

struct TaskResult {
  /// The task's, and then that the schedule is legal, unless one of them asks for the opposite.
  std::vector<GoalResult> goals;
  bool met = false; ///< All of them.
  /// All that a run cannot change are met, so it is worth timing.
  bool metButForSpeed = false;
};

/// Judges the state after the steps, however it was reached. A task without goals is met.
TaskResult checkGoals(Engine& engine, const Lesson& lesson, const LessonTask& task,
                      const Submission& work, const Cancel& cancel = {});

/// The same, and times the state on this machine if a goal asks for a speed-up and the others hold.
TaskResult checkGoalsByRunning(Engine& engine, const Lesson& lesson, const LessonTask& task,
                               const Steps& steps, const Cancel& cancel = {});

enum class AnswerState {
  Missing,
  Wrong,
  Right,    ///< Also where nothing is asked.
  Recorded, ///< A student's copy cannot tell.
};

/// Case and spaces do not count, and numbers are compared by value. After a number, a unit that the
/// question names does not count either.
AnswerState judgeAnswer(const LessonTask& task, const std::string& answer);

} // namespace espalier
