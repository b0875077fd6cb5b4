#pragma once

#include "ui/document/desk.h"

#include <QFrame>

class QLabel;
class QLineEdit;

namespace espalier::ui {

/// A step's numbers, typed in place over the tree. Each change is previewed; Enter applies.
class StepEditor : public QFrame {
public:
  StepEditor(Desk& desk, QWidget* parent);

  /// Appears under `anchor`, which is in the parent's coordinates.
  void edit(const StepOffer& offer, const QRect& anchor);
  /// Takes the place of the row at `anchor`, and edits a field of one of isl's nodes.
  void edit(const TreeRow& node, const NodeField& field, const QRect& anchor);

private:
  void open(const QString& fixed, const QString& text, const QRect& anchor, int letters);
  /// Previews what is typed, and returns its steps; nothing if the hint says what is wrong.
  std::optional<Steps> read();
  bool handleKey(int key);
  void nudge(int direction);
  void dismiss();

  Desk& desk_;
  QLabel* fixed_;
  QLineEdit* numbers_;
  QLabel* hint_;
  QString usage_;
  /// The steps that a text stands for. May throw NotApplicable.
  std::function<Steps(const std::string&)> stepsFor_;
  bool sizes_ = false; ///< Whether the numbers are tile sizes.
};

} // namespace espalier::ui
