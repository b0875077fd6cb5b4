#include "ui/lesson/lesson_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QPushButton>
#include <QTextBrowser>

namespace espalier::ui {
namespace {

QPushButton* button(const QString& name) {
  auto* made = new QPushButton(name);
  made->setAccessibleName(name);
  return made;
}

} // namespace

LessonPane::LessonPane(Desk& desk)
    : Pane("lesson", "Lesson"), desk_(desk), job_(desk.lanes.views), text_(new QTextBrowser),
      goals_(plainLabel()), hint_(button("Hint")), back_(button("Back")), next_(button("Next")) {
  text_->setAccessibleName("Lesson text");
  text_->setOpenLinks(false);
  goals_->setObjectName("goals");
  goals_->setContentsMargins(4, 0, 4, 0);
  next_->setProperty("role", "primary");
  QPushButton* again = button("Start over");
  setBody(column({text_, goals_, holding(row({hint_, again, nullptr, back_, next_}))}, 6, 5));

  connect(hint_, &QPushButton::clicked, this, &LessonPane::hint);
  connect(again, &QPushButton::clicked, this, [this] {
    desk_.document.goTo(History::original);
    desk_.stepper.describeState();
  });
  connect(back_, &QPushButton::clicked, this, [this] { turnTo(task_ - 1); });
  connect(next_, &QPushButton::clicked, this, [this] {
    if (task_ + 1 < lesson_->tasks.size())
      turnTo(task_ + 1);
    else
      Q_EMIT desk_.loader.closeWanted();
  });
  connect(&desk.loader, &Loader::opened, this, &LessonPane::begin);
  connect(&desk.document, &Document::stateChanged, this, &LessonPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void LessonPane::begin() {
  job_.cancel();
  lesson_ = desk_.loader.opening().lesson;
  if (lesson_)
    turnTo(std::clamp(desk_.document.workspace().lesson->task, 0,
                      static_cast<int>(lesson_->tasks.size()) - 1));
}

void LessonPane::turnTo(size_t task) {
  task_ = task;
  desk_.document.setLessonTask(static_cast<int>(task));
  hints_ = 0;
  result_ = {};
  showTask();
  invalidate();
}

void LessonPane::hint() {
  const LessonTask& task = lesson_->tasks[task_];
  if (hints_ < task.hints.size()) {
    ++hints_;
    return showTask();
  }
  desk_.document.goTo(History::original);
  desk_.stepper.take(task.solution, task.solution);
}

void LessonPane::refresh() {
  widget()->setEnabled(lesson_ != nullptr);
  if (!lesson_)
    return;
  next_->setEnabled(false);
  job_.ask(
      [steps = desk_.document.steps(), task = lesson_->tasks[task_]](
          Engine& engine, const Cancel& cancel) { return checkTask(engine, steps, task, cancel); },
      [this](const TaskResult& result) {
        result_ = result;
        showTask();
      },
      [this](const QString& problem) { goals_->setText(problem); });
}

void LessonPane::showTask() {
  const LessonTask& task = lesson_->tasks[task_];
  QString markdown = "### " + qs(lesson_->title) +
                     QString(" (%1 of %2)").arg(task_ + 1).arg(lesson_->tasks.size()) + "\n\n" +
                     qs(task.text);
  for (size_t hint = 0; hint < hints_; ++hint)
    markdown += "\n\n**Hint.** " + qs(task.hints[hint]);
  if (result_.met && !task.done.empty())
    markdown += "\n\n**Done.** " + qs(task.done);
  if (std::exchange(markdown_, markdown) != markdown) {
    text_->document()->setMarkdown(
        markdown, {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
    text_->moveCursor(hints_ > 0 || result_.met ? QTextCursor::End : QTextCursor::Start);
  }

  QStringList goals;
  for (const GoalResult& goal : result_.goals)
    goals << (goal.met ? "✓  " : "○  ") + qs(goal.text);
  goals_->setText(goals.join('\n'));
  setTextColour(goals_, result_.met ? theme().good : theme().accent);
  hint_->setText(hints_ < task.hints.size() ? "Hint" : "Show a solution");
  back_->setEnabled(task_ > 0);
  next_->setText(task_ + 1 < lesson_->tasks.size() ? "Next" : "Finish");
  next_->setEnabled(result_.met);
}

} // namespace espalier::ui
