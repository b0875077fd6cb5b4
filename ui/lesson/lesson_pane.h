#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;
class QPushButton;
class QTextBrowser;

namespace espalier::ui {

/// The open lesson's tasks, one at a time, with goals that are ticked off as the engine finds them
/// met. It is closed while there is no lesson.
class LessonPane : public Pane {
public:
  explicit LessonPane(Desk& desk);

private:
  void refresh() override;
  void begin();
  void turnTo(size_t task);
  void hint();
  void showTask();

  Desk& desk_;
  Job job_;
  std::shared_ptr<const Lesson> lesson_;
  size_t task_ = 0;
  size_t hints_ = 0; ///< How many are shown.
  TaskResult result_;
  QString markdown_;
  QTextBrowser* text_;
  QLabel* goals_;
  QPushButton* hint_;
  QPushButton* back_;
  QPushButton* next_;
};

} // namespace espalier::ui
