#pragma once

// A lesson in a workspace.

#include "core/lesson/lessons.h"
#include "core/workspace/workspace.h"

namespace espalier {

/// Makes the workspace one of this lesson, at its first task. A workspace is made to be handed on,
/// so of a lesson that is not built in it holds the student's copy.
void beginLesson(Workspace& workspace, const Lesson& lesson);

/// Null if the workspace is of no lesson, or of one that cannot be read.
std::shared_ptr<const Lesson> lessonOf(const Workspace& workspace);

} // namespace espalier
