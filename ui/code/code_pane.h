#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;

namespace espalier::ui {

class CodeView;
class EmptyNote;

/// The regenerated code with the compiler's remarks, or its difference from a previewed step's.
class CodePane : public Pane {
public:
  explicit CodePane(Desk& desk);

private:
  void refresh() override;
  void showSelection();
  void showRemarks();

  Desk& desk_;
  CodeView* view_;
  EmptyNote* note_;
  QLabel* status_;
};

} // namespace espalier::ui
