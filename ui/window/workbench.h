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
  /// Gives the pane and its tabs the whole window, or gives it back.
  void toggleEnlarged(Pane* pane);
  void resetLayout();
  void rememberLayout() const;

protected:
  void showEvent(QShowEvent* event) override;

private:
  void arrangePanes();
  void updateTabs();
  void showLesson();

  SchedulePane* schedule_;
  DiagramPane* diagram_;
  SourcePane* source_;
  Pane* lesson_;
  Desk& desk_;
  QByteArray defaultLayout_;
  QByteArray unenlarged_;      ///< The layout to go back to, while one pane has all the room.
  QList<QList<Pane*>> places_; ///< The panes that share each place of the default layout.
  QList<Pane*> panes_;
  bool laidOut_ = false;
};

} // namespace espalier::ui
