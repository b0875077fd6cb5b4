#include "core/session/lesson_work.h"

#include "core/lesson/handout.h"

#include <algorithm>

namespace espalier {

void beginLesson(Workspace& workspace, const Lesson& lesson) {
  workspace.lesson = {.title = lesson.title,
                      .text = lesson.isBuiltIn() ? "" : makeHandout(lesson).text,
                      .repairs = lesson.repairs};
  for (const auto& [name, value] : lesson.runSizes)
    workspace.settings.sizes.try_emplace(name, value);
}

std::shared_ptr<const Lesson> lessonOf(const Workspace& workspace) {
  if (!workspace.lesson)
    return nullptr;
  if (workspace.lesson->text.empty()) {
    const auto found = std::ranges::find(builtInLessons(), workspace.lesson->title, &Lesson::title);
    return found == builtInLessons().end() ? nullptr : std::make_shared<Lesson>(*found);
  }
  try {
    return std::make_shared<Lesson>(parseLesson("stored.lesson", workspace.lesson->text));
  } catch (const InputError&) {
    return nullptr; // The steps and timings are still worth opening.
  }
}

} // namespace espalier
