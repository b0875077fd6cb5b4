#pragma once

#include "ui/document/desk.h"
#include "ui/window/layouts.h"

#include <QMainWindow>

namespace espalier::ui {

class DiagramPane;
class LessonPane;
class Pane;
class SchedulePane;
class SourcePane;

/// The panes, and their layouts. A lesson opens in Learn, and any other file in Optimize, which is
/// remembered as the user left it.
class Workbench : public QMainWindow {
public:
  explicit Workbench(Desk& desk);

  const QList<Pane*>& panes() const { return panes_; }
  /// By its title in lower case.
  Pane& pane(const QString& name) const;
  SchedulePane& schedule() const { return *schedule_; }
  SourcePane& source() const { return *source_; }
  LessonPane& lesson() const { return *lesson_; }

  /// Makes what `steps` gives the context menu of the views of the tree.
  void offerInTrees(const std::function<QMenu*()>& steps);
  /// Gives the pane and its tabs the whole window, or gives it back.
  void toggleEnlarged(Pane* pane);

  Purpose purpose() const { return purpose_; }
  /// The one for the open file, when it is not being presented.
  Purpose usualPurpose() const;
  void setPurpose(Purpose purpose);
  void resetLayout();
  void rememberLayout() const;

protected:
  void showEvent(QShowEvent* event) override;

private:
  void arrangePanes(Purpose purpose);
  void restoreLayout();
  void shareOutRoom();
  void fitToFile();
  void showLessonPanes();
  void showRegionsIfSeveral();
  void updateTabs();

  SchedulePane* schedule_;
  DiagramPane* diagram_;
  SourcePane* source_;
  LessonPane* lesson_;
  Desk& desk_;
  Purpose purpose_ = Purpose::Optimize;
  std::map<Purpose, QByteArray> defaultLayouts_;
  QByteArray unenlarged_; ///< The layout to go back to, while one pane has all the room.
  QList<Pane*> panes_;
  bool laidOut_ = false;
};

} // namespace espalier::ui
