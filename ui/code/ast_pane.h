#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace espalier::ui {

/// The regenerated code as a tree of loops, conditions and statements.
class AstPane : public Pane {
public:
  explicit AstPane(Desk& desk);

private:
  void refresh() override;
  void showSelection();

  Desk& desk_;
  QTreeWidget* view_;
};

} // namespace espalier::ui
