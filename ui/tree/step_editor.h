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

private:
  Steps steps() const;
  bool handleKey(int key);
  void nudge(int direction);
  void dismiss();

  Desk& desk_;
  QLabel* fixed_;
  QLineEdit* numbers_;
  QLabel* hint_;
  bool sizes_ = false; ///< Whether the numbers are tile sizes.
};

} // namespace espalier::ui
