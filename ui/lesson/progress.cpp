#include "ui/lesson/progress.h"

#include "core/lesson/handout.h"
#include "core/load/files.h"
#include "core/session/lesson_work.h"
#include "ui/common/text.h"

#include <QFileInfo>
#include <QSettings>

namespace espalier::ui {
namespace {

QString metKey(const Lesson& lesson) {
  return "lessonsMet/" + QFileInfo(qs(lesson.path)).baseName();
}

QString fileKey(const Workspace& workspace) {
  return "lessonFiles/" + qs(digestOf(workspace.lesson->text));
}

} // namespace

int tasksEverMet(const Lesson& lesson) {
  const QStringList met = QSettings().value(metKey(lesson)).toStringList();
  return static_cast<int>(std::ranges::count_if(
      met, [&](const QString& task) { return task.toUInt() < lesson.tasks.size(); }));
}

void noteTaskMet(const Lesson& lesson, int task) {
  if (!lesson.isBuiltIn())
    return;
  QStringList met = QSettings().value(metKey(lesson)).toStringList() << QString::number(task);
  met.removeDuplicates();
  QSettings().setValue(metKey(lesson), met);
}

void beginLessonHere(Workspace& workspace, const Lesson& lesson) {
  beginLesson(workspace, lesson);
  if (!lesson.isBuiltIn())
    QSettings().setValue(fileKey(workspace), QFileInfo(qs(lesson.path)).absoluteFilePath());
}

std::shared_ptr<const Lesson> reopenedLesson(const Workspace& workspace) {
  if (!workspace.lesson)
    return nullptr;
  const QString path = QSettings().value(fileKey(workspace)).toString();
  if (!QFileInfo(path).isFile())
    return lessonOf(workspace);
  try {
    auto whole = std::make_shared<const Lesson>(readLesson(path.toStdString()));
    return makeHandout(*whole).text == workspace.lesson->text ? whole : lessonOf(workspace);
  } catch (const InputError&) {
    return lessonOf(workspace);
  }
}

} // namespace espalier::ui
