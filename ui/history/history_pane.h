#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QToolButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace espalier::ui {

/// Every state that was reached, with its verdict and time. Side branches hang under the state
/// that they leave. A step can be edited or deleted, and the later ones replay. What an edit of the
/// source made stale is shown too: states, timings, sizes, and regions that have vanished. The
/// steps of a plan are one group, in stages.
class HistoryPane : public Pane {
public:
  explicit HistoryPane(Desk& desk);

private:
  void refresh() override;
  void rebuild();
  void addBranch(QTreeWidgetItem* parent, int region, int state);
  QTreeWidgetItem* addState(QTreeWidgetItem* parent, int region, int state);
  /// The branches that leave its state, but for the newest.
  void addSideBranches(QTreeWidgetItem* parent, int region, int state);
  /// The newest state at which a plan ends that starts with `first`.
  std::optional<int> planFrom(int region, int first) const;
  QTreeWidgetItem* addPlan(QTreeWidgetItem* parent, int first, int last);
  void describePlanRow(QTreeWidgetItem* item);
  void showCurrent();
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
  QAbstractButton* timeStages_;
  std::vector<int> shape_;                ///< What the rows were built from.
  std::map<int, QTreeWidgetItem*> items_; ///< By state of the open region.
};

} // namespace espalier::ui
