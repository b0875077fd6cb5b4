#pragma once

#include "ui/document/desk.h"

#include <QMainWindow>

namespace espalier::ui {

class DiagramPane;
class Pane;
class SchedulePane;
class SourcePane;

/// The panes, and their layout, which is remembered.
class Workbench : public QMainWindow {
public:
  explicit Workbench(Desk& desk);

  const QList<Pane*>& panes() const { return panes_; }
  SchedulePane& schedule() const { return *schedule_; }
  SourcePane& source() const { return *source_; }

  /// Makes `steps` the context menu of the views of the tree.
  void offerInTrees(QMenu* steps);
  void resetLayout();
  void rememberLayout() const;

protected:
  void showEvent(QShowEvent* event) override;

private:
  void updateTabs();

  SchedulePane* schedule_;
  DiagramPane* diagram_;
  SourcePane* source_;
  QList<QList<Pane*>> places_; ///< The panes that share each place of the default layout.
  QList<Pane*> panes_;
  bool laidOut_ = false;
};

} // namespace espalier::ui
