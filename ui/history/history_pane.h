#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace espalier::ui {

/// Every state that was reached, with its verdict and time. Side branches hang under the state
/// that they leave. A step can be edited or deleted, and the later ones replay.
class HistoryPane : public Pane {
public:
  explicit HistoryPane(Desk& desk);

private:
  void refresh() override;
  void addBranch(QTreeWidgetItem* parent, int state);
  void describe(int state, bool onPath);
  void editStep();
  void deleteStep();

  Desk& desk_;
  QTreeWidget* view_;
  QAction* edit_;
  QAction* delete_;
  std::map<int, QTreeWidgetItem*> items_;
};

/// "262 ms, 3.1× faster", or empty if the state was never run.
QString timeOf(const HistoryState& state);

} // namespace espalier::ui
