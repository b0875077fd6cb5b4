#pragma once

#include "ui/document/desk.h"

#include <QLineEdit>

class QTreeWidget;

namespace espalier::ui {

/// A line that takes the step language. It completes verbs, loops and statements, and previews what
/// is typed.
class StepPalette : public QLineEdit {
public:
  /// The completions float over `window`; afterwards the focus goes to `home`.
  StepPalette(Desk& desk, QWidget* window, QWidget* home);

protected:
  bool event(QEvent* event) override;

private:
  bool handleKey(int key);
  void suggest();
  /// The tooltip of the verb that the arrow keys have reached.
  void showExample();
  void previewText();
  void complete();
  void leave();
  /// The words of the step at the cursor, up to the cursor; the last may be empty.
  QStringList words() const;

  Desk& desk_;
  QWidget* home_;
  QTreeWidget* list_;
};

} // namespace espalier::ui
