#pragma once

#include "core/lesson/lessons.h"

#include <QWidget>

class QBoxLayout;

namespace espalier::ui {

/// Takes the answer to a task's question: one of its choices, or typed text.
class AnswerBox : public QWidget {
public:
  /// `finished` is false while the answer is still being typed.
  using Answered = std::function<void(const std::string& answer, bool finished)>;

  explicit AnswerBox(Answered answered);

  /// Hidden if the task is null or asks nothing.
  void ask(const LessonTask* task, const std::string& given);

private:
  void addChoices(const std::vector<std::string>& choices, const std::string& given);
  void addField(const std::string& given);

  Answered answered_;
  QBoxLayout* rows_;
};

} // namespace espalier::ui
