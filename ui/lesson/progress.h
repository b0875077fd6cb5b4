#pragma once

// What this user's settings remember of lessons, apart from any workspace.

#include "core/lesson/lessons.h"
#include "core/workspace/workspace.h"

namespace espalier::ui {

/// How many of a built-in lesson's tasks were ever met.
int tasksEverMet(const Lesson& lesson);
void noteTaskMet(const Lesson& lesson, int task);

/// Does beginLesson, and notes where the lesson's file is, for reopenedLesson.
void beginLessonHere(Workspace& workspace, const Lesson& lesson);

/// The workspace's lesson, or null. That is the whole lesson, and not just the student's copy that
/// the workspace holds, if this user began the work from its file and that is unchanged.
std::shared_ptr<const Lesson> reopenedLesson(const Workspace& workspace);

} // namespace espalier::ui
