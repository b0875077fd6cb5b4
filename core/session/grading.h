#pragma once

// Grading a workspace that a student has handed in.

#include "core/lesson/lessons.h"

namespace espalier {

struct Grade {
  bool met = false;
  std::string note; ///< Why not.
};

/// Throws Error if the lesson is a student's copy, which cannot tell right answers.
void requireAnswers(const Lesson& lesson);

/// Grades the workspace at `path` against `lesson`, whose kernel `engine` has. A task is met if any
/// state of the history meets its goals, and its question has a right answer.
///
/// Only steps and answers are taken from the file. Its source, flags, model, verdicts and timings
/// are never read, so none of them can be forged, compiled or run. `report` is told each task's
/// grade whenever that changes, so that what was found survives a step that never ends. A state is
/// given up after the engine's time limit. Throws InputError if the file is no workspace.
void gradeWorkspace(Engine& engine, const Lesson& lesson, const std::string& path,
                    const std::function<void(std::size_t task, const Grade&)>& report);

} // namespace espalier
