#include "ui/lesson/lesson_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/lesson/answer_box.h"
#include "ui/lesson/progress.h"
#include "ui/lesson/prose.h"

#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

namespace espalier::ui {
namespace {

QPushButton* button(const QString& name, const QString& tip = {}) {
  auto* made = new QPushButton(name);
  made->setAccessibleName(name);
  made->setToolTip(tip);
  return made;
}

QString tick(bool met) {
  return met ? "✓  " : "○  ";
}

} // namespace

LessonPane::LessonPane(Desk& desk)
    : Pane("lesson", "Lesson"), desk_(desk), job_(desk.lanes.views),
      text_(new Prose("Lesson text")), done_(new Prose("Closing remark")),
      answers_(new AnswerBox(std::bind_front(&LessonPane::answer, this))), goals_(plainLabel()),
      hint_(button("Hint")), again_(button("Start over", "Go back to the original order")),
      save_(button("Save…", "Save your steps and answers as a workspace, to keep or hand in")),
      back_(button("Back")), skip_(button("Skip", "Go on to the next task as things stand")),
      next_(button("Next")) {
  goals_->setObjectName("goals");
  goals_->setContentsMargins(4, 0, 4, 0);
  next_->setProperty("role", "primary");
  page_ = static_cast<QScrollArea*>(
      scrolling(holding(column({text_, answers_, goals_, done_, nullptr}, 0, 8))));
  QBoxLayout* body = column({page_, holding(row({hint_, again_, save_, nullptr})),
                             holding(row({back_, nullptr, skip_, next_}))},
                            6, 5);
  body->setStretch(0, 1);
  setBody(body);

  connect(hint_, &QPushButton::clicked, this, &LessonPane::hint);
  connect(again_, &QPushButton::clicked, this, &LessonPane::startOver);
  connect(save_, &QPushButton::clicked, this, &LessonPane::saveWanted);
  connect(back_, &QPushButton::clicked, this, [this] { turnTo(task_ - 1); });
  connect(skip_, &QPushButton::clicked, this, &LessonPane::goOn);
  connect(next_, &QPushButton::clicked, this, &LessonPane::goOn);
  connect(&desk.loader, &Loader::opened, this, &LessonPane::begin);
  connect(&desk.document, &Document::historyChanged, this, &LessonPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

const LessonTask* LessonPane::task() const {
  return lesson_ && task_ < lesson_->tasks.size() ? &lesson_->tasks[task_] : nullptr;
}

LessonProgress LessonPane::progress() const {
  return desk_.document.workspace().lesson.value_or(LessonProgress());
}

std::string LessonPane::givenAnswer() const {
  const std::vector<std::string> answers = progress().answers;
  return task_ < answers.size() ? answers[task_] : "";
}

bool LessonPane::wasMet(size_t task) const {
  return std::ranges::count(progress().met, static_cast<int>(task)) > 0;
}

const Lesson* LessonPane::followingLesson() const {
  const std::vector<Lesson>& course = builtInLessons();
  const auto found = std::ranges::find(course, lesson_->path, &Lesson::path);
  return course.end() - found > 1 ? &*std::next(found) : nullptr;
}

void LessonPane::begin() {
  lesson_ = desk_.loader.opening().lesson;
  turnTo(lesson_ ? std::clamp(progress().task, 0, static_cast<int>(lesson_->tasks.size())) : 0);
}

void LessonPane::turnTo(size_t number) {
  job_.cancel();
  task_ = number;
  hints_ = 0;
  result_ = {};
  typing_ = met_ = false;
  if (lesson_) {
    LessonProgress now = progress();
    now.task = static_cast<int>(number);
    desk_.document.setLessonProgress(now);
  }
  answers_->ask(task(), givenAnswer());
  showTask();
  page_->verticalScrollBar()->setValue(0);
  Q_EMIT turned();
  invalidate();
}

void LessonPane::goOn() {
  if (task()) {
    turnTo(task_ + 1);
    if (task() && task()->restart)
      startOver();
  } else if (const Lesson* following = followingLesson()) {
    Q_EMIT lessonWanted(*following);
  } else {
    Q_EMIT desk_.loader.closeWanted();
  }
}

void LessonPane::startOver() {
  desk_.document.goTo(History::original);
  desk_.stepper.describeState();
}

void LessonPane::hint() {
  if (hints_ < task()->hints.size()) {
    ++hints_;
    showTask();
    return scrollTo(text_);
  }
  desk_.document.goTo(History::original);
  desk_.stepper.take(task()->solution, task()->solution);
}

void LessonPane::answer(const std::string& text, bool finished) {
  LessonProgress now = progress();
  now.answers.resize(std::max(now.answers.size(), task_ + 1));
  now.answers[task_] = text;
  std::erase(now.met, static_cast<int>(task_)); // Only the last answer is kept.
  desk_.document.setLessonProgress(now);
  typing_ = !finished;
  conclude();
}

void LessonPane::refresh() {
  if (!task() || !desk_.document.workspace().lesson)
    return showTask();
  if (task()->goals.empty()) {
    result_.met = true;
    return conclude();
  }
  const Measurement* run = desk_.runner.measurement();
  job_.ask([lesson = lesson_, task = task(),
            work = Submission{desk_.document.steps(), run ? std::optional(*run) : std::nullopt}](
               Engine& engine,
               const Cancel& cancel) { return checkGoals(engine, *lesson, *task, work, cancel); },
           [this](const TaskResult& result) {
             result_ = result;
             conclude();
           },
           [this](const QString& problem) {
             result_ = {{{"The goals cannot be checked", false, problem.toStdString()}}};
             conclude();
           });
}

void LessonPane::conclude() {
  const AnswerState answer = judgeAnswer(*task(), givenAnswer());
  met_ = result_.met && (answer == AnswerState::Right || answer == AnswerState::Recorded);
  if (met_ && !wasMet(task_) && desk_.document.workspace().lesson) {
    noteTaskMet(*lesson_, static_cast<int>(task_));
    LessonProgress now = progress();
    now.met.push_back(static_cast<int>(task_));
    desk_.document.setLessonProgress(now);
  }
  showTask();
}

void LessonPane::scrollTo(QWidget* part) {
  // Later, when the page has its new height.
  QTimer::singleShot(50, part, [this, part] {
    page_->ensureVisible(0, part->geometry().bottom(), 0, fontMetrics().height());
  });
}

QStringList LessonPane::goalLines() const {
  QStringList lines;
  for (const GoalResult& goal : result_.goals)
    lines << tick(goal.met) + qs(goal.toString());
  // The first check can be long in coming, since it waits for a timing.
  if (result_.goals.empty())
    for (const std::string& goal : task()->goals)
      lines << tick(false) + qs(describeGoal(goal));
  if (!task()->question.empty()) {
    const AnswerState answer = judgeAnswer(*task(), givenAnswer());
    lines << (answer == AnswerState::Right      ? tick(true) + "The answer is right"
              : answer == AnswerState::Recorded ? tick(true) + "The answer is noted for grading"
              : answer == AnswerState::Wrong && !typing_ ? "✗  That is not right; try again"
                                                         : tick(false) + "Answer the question");
  }
  if (wasMet(task_) && !met_ && !result_.goals.empty() && !job_.pending())
    lines << "You met this task earlier, and that counts.";
  if (const Input* input = desk_.document.input();
      input && !input->isExcerpt() && input->text != *lesson_->kernel.text)
    lines
        << "The source is no longer the lesson's. Grading replays your steps on the lesson's own.";
  return lines;
}

void LessonPane::showTask() {
  const LessonTask* now = task();
  const bool solvable = now && !now->solution.empty();
  const bool hintsLeft = now && hints_ < now->hints.size();
  hint_->setVisible(hintsLeft || solvable);
  hint_->setText(hintsLeft ? "Hint" : "Show a solution");
  again_->setVisible(now && !now->goals.empty());
  save_->setVisible(lesson_ && (!now || !lesson_->isBuiltIn()));
  skip_->setVisible(now && !met_);
  skip_->setText(wasMet(task_) ? "Go on" : "Skip");
  goals_->setVisible(now);
  back_->setVisible(lesson_ != nullptr);
  back_->setEnabled(task_ > 0);
  next_->setVisible(lesson_ != nullptr);
  next_->setEnabled(!now || met_);
  // The remark stays, since it may well ask the student to try another state.
  if (done_->say(now && wasMet(task_) && !now->done.empty() ? "**Done.** " + qs(now->done) : "") &&
      met_)
    scrollTo(done_);
  if (!lesson_) {
    text_->say("No lesson is open. File > Close leads to the start page, which lists them.");
    return;
  }
  if (!now)
    return showClosingPage();

  QString markdown = "### " + qs(lesson_->title) +
                     QString(" (%1 of %2)").arg(task_ + 1).arg(lesson_->tasks.size()) + "\n\n" +
                     qs(now->text);
  if (!now->question.empty())
    markdown += "\n\n**Question.** " + qs(now->question);
  for (size_t hint = 0; hint < hints_; ++hint)
    markdown += "\n\n**Hint.** " + qs(now->hints[hint]);
  goals_->setText(goalLines().join('\n'));
  setTextColour(goals_, met_ ? theme().good : theme().accent);
  next_->setText(task_ + 1 < lesson_->tasks.size() ? "Next" : "Finish");
  text_->say(markdown);
}

void LessonPane::showClosingPage() {
  QString list;
  size_t met = 0;
  for (size_t task = 0; task < lesson_->tasks.size(); ++task) {
    met += wasMet(task) ? 1 : 0;
    list += tick(wasMet(task)) + QString("Task %1  \n").arg(task + 1);
  }
  QString markdown =
      "### " + qs(lesson_->title) + "\n\n" +
      (met == lesson_->tasks.size() ? QString("You have done every task.")
                                    : QString("You have done %1 of %2. Back leads to the others.")
                                          .arg(met)
                                          .arg(counted(lesson_->tasks.size(), "task"))) +
      "\n\n" + list + "\nTo keep this work or to hand it in, save it.";
  const Lesson* following = followingLesson();
  if (following)
    markdown +=
        "\n\nThe next lesson is **" + qs(following->title) + "**. " + qs(following->summary);
  next_->setText(following ? "Next lesson" : "Start page");
  text_->say(markdown);
}

} // namespace espalier::ui
