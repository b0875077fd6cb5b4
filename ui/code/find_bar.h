#pragma once

#include <QFrame>

class QLabel;
class QLineEdit;

namespace espalier::ui {

class CodeView;

/// Searches a view as one types, in its upper right corner. Case counts only if a capital is typed.
class FindBar : public QFrame {
public:
  explicit FindBar(CodeView* view);

  void open();
  /// Goes to the next match for 1, and to the one before for -1; for 0, it stays on one.
  void step(int direction);
  void place();

private:
  void search();
  void dismiss();

  CodeView* view_;
  QLineEdit* text_;
  QLabel* count_;
  std::vector<int> matches_; ///< Their positions in the text.
};

} // namespace espalier::ui
