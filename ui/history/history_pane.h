#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace espalier::ui {

/// Every state that was reached, with its verdict and time. Side branches hang under the state
/// that they leave. A step can be edited or deleted, and the later ones replay. What an edit of the
/// source made stale is shown too: states, timings, sizes, and regions that have vanished.
class HistoryPane : public Pane {
public:
  explicit HistoryPane(Desk& desk);

private:
  void refresh() override;
  void rebuild();
  void addBranch(QTreeWidgetItem* parent, int region, int state);
  void addStaleSettings(QTreeWidgetItem* parent, const RegionSettings& settings);
  /// `region` is a position among the vanished ones, or -1 for the open one.
  const History& historyOf(int region) const;
  void describe(QTreeWidgetItem* item);
  void visit(const QTreeWidgetItem* item);
  void editStep();
  void deleteStep();

  Desk& desk_;
  QTreeWidget* view_;
  QAction* edit_;
  QAction* delete_;
  std::map<int, QTreeWidgetItem*> items_; ///< By state of the open region.
};

} // namespace espalier::ui
