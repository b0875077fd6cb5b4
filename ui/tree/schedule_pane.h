#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QToolButton;

namespace espalier::ui {

class EmptyNote;
class ScheduleView;
class StepEditor;

/// The schedule tree, in which loops are selected, dragged and given their numbers.
class SchedulePane : public Pane {
public:
  explicit SchedulePane(Desk& desk);

  QWidget* view() const;
  /// Lets the user type the rest of a step at the selected row.
  void edit(const StepOffer& offer);

private:
  void showTree();
  void showSelection();
  void readSelection();
  void enableDragging();
  void enableFields();
  void editField();

  Desk& desk_;
  ScheduleView* view_;
  EmptyNote* note_;
  QToolButton* raw_;
  StepEditor* editor_;
  bool updating_ = false;
};

} // namespace espalier::ui
