#pragma once

#include "core/lesson/checking.h"
#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;
class QPushButton;
class QScrollArea;

namespace espalier::ui {

class AnswerBox;
class Prose;

/// The open lesson's tasks, one at a time, with goals that are ticked off as the engine finds them
/// met. After the last comes a page that sums up, and offers the next lesson.
class LessonPane : public Pane {
  Q_OBJECT
public:
  explicit LessonPane(Desk& desk);

  /// Null while none is open.
  const Lesson* lesson() const { return lesson_.get(); }
  /// One past the last on the closing page.
  size_t taskNumber() const { return task_; }

Q_SIGNALS:
  /// Another task, or another lesson, or none.
  void turned();
  void lessonWanted(const espalier::Lesson& lesson);
  void saveWanted();

private:
  /// Null on the closing page.
  const LessonTask* task() const;
  LessonProgress progress() const;
  std::string givenAnswer() const;
  const Lesson* followingLesson() const;
  bool wasMet(size_t task) const;

  void refresh() override;
  void begin();
  void turnTo(size_t task);
  void goOn();
  void startOver();
  void hint();
  void answer(const std::string& text, bool finished);
  void conclude();
  void showTask();
  void showClosingPage();
  void scrollTo(QWidget* part);
  QStringList goalLines() const;

  Desk& desk_;
  Job job_;
  std::shared_ptr<const Lesson> lesson_;
  size_t task_ = 0;
  size_t hints_ = 0; ///< How many are shown.
  TaskResult result_;
  bool typing_ = false; ///< An answer that is not right may only be unfinished.
  bool met_ = false;    ///< By the present state and answer.
  QScrollArea* page_ = nullptr;
  Prose* text_;
  Prose* done_;
  AnswerBox* answers_;
  QLabel* goals_;
  QPushButton* hint_;
  QPushButton* again_;
  QPushButton* save_;
  QPushButton* back_;
  QPushButton* skip_;
  QPushButton* next_;
};

} // namespace espalier::ui
