#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QComboBox;
class QLabel;

namespace espalier::ui {

class CodeView;
class ScheduleView;

/// Any two states side by side: tree, code and time.
class ComparePane : public Pane {
public:
  explicit ComparePane(Desk& desk);

private:
  struct Side {
    Job job;
    QComboBox* state = nullptr;
    QLabel* time = nullptr;
    ScheduleView* tree = nullptr;
    CodeView* code = nullptr;
  };

  QWidget* build(Side& side, const QString& name);
  void refresh() override;
  void showSide(Side& side);
  void markDifferences();

  Desk& desk_;
  Side left_, right_;
};

} // namespace espalier::ui
