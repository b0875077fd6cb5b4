#pragma once

// Lessons: a kernel, and tasks whose goals the engine checks. docs/lessons.md has the file format.

#include "core/engine/engine.h"
#include "core/measure/measurement.h"

namespace espalier {

struct LessonTask {
  std::string text;               ///< Markdown: what to see, and what to do.
  std::vector<std::string> goals; ///< In the language of goals: "parallel S0 outer".
  std::vector<std::string> hints; ///< Markdown; to be shown one at a time.
  std::string done;               ///< Markdown, for when the goals are met.
  Steps solution;                 ///< From the original order, like `wrong`.
  Steps wrong;                    ///< A likely answer that does not meet the goals.
};

struct Lesson {
  std::string path;
  std::string title;
  std::string summary; ///< One line, for the start page.
  LoadRequest kernel;  ///< For load().
  Sizes sizes;         ///< For figures.
  std::vector<LessonTask> tasks;
};

/// Those that come with Espalier, in the order of the course.
std::vector<Lesson> builtInLessons();

/// Whether the path ends in ".lesson", in any case.
bool isLessonPath(const std::string& path);

/// Throws InputError with line and cause.
Lesson readLesson(const std::string& path);

struct GoalResult {
  std::string text; ///< In plain words: "The outermost loop around S0 runs in parallel".
  bool met = false;
};

struct TaskResult {
  std::vector<GoalResult> goals; ///< The task's, and last that the schedule is legal, unless one of
                                 ///< them asks for the opposite.
  bool met = false;              ///< All of them.
};

/// Judges the state after `steps`, however it was reached.
TaskResult checkTask(Engine& engine, const Steps& steps, const LessonTask& task,
                     const Cancel& cancel = {});

} // namespace espalier
