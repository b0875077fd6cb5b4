#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLineEdit;
class QToolButton;
class QTreeWidget;

namespace espalier::ui {

/// What verdicts rest on: assumptions, statements with their domains and accesses, and arrays; and
/// the tree's statistics before and after. For isl text, the relations can be edited.
class ModelPane : public Pane {
public:
  explicit ModelPane(Desk& desk);

private:
  struct Facts;

  void refresh() override;
  void showFacts(const Facts& facts);
  void showRelations();
  void submitRelations();

  Desk& desk_;
  Job job_;
  QTreeWidget* view_;
  QToolButton* edit_;
  QLineEdit* reads_;
  QLineEdit* writes_;
  QLineEdit* dependences_;
};

} // namespace espalier::ui
