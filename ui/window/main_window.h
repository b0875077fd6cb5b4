#pragma once

#include "ui/document/desk.h"
#include "ui/window/files.h"

#include <QMainWindow>

class QLabel;
class QStackedWidget;
class QToolBar;

namespace espalier::ui {

class Activity;
class ProjectWindow;
class StartPage;
class StepActions;
class StepPalette;
class Workbench;

/// The frame around the start page and the panes: menus, toolbar, verdict bar and status bar.
class MainWindow : public QMainWindow {
public:
  MainWindow();
  ~MainWindow() override;

  Desk& desk() { return desk_; }
  Files& files() { return files_; }

protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

private:
  // In menus.cpp.
  void addFileMenu();
  void addEditMenu();
  void addRunMenu();
  void addViewMenu();
  void addLayoutMenu(QMenu* view);
  void addHelpMenu();

  void addToolbar();
  void addStartPage();
  void showTaughtSteps();
  void showRecent();
  void showDocument();
  void showProject();

  Desk desk_;
  Files files_{desk_, this};
  Workbench* workbench_;
  StepActions* steps_;
  StepPalette* palette_;
  Activity* activity_;
  QLabel* summary_;
  QStackedWidget* pages_;
  StartPage* start_ = nullptr;
  ProjectWindow* project_ = nullptr; ///< Null until it is asked for.
  QToolBar* toolbar_ = nullptr;
  QToolBar* usualSteps_ = nullptr;
  QToolBar* taughtSteps_ = nullptr; ///< In place of the usual ones, during a lesson.
  QList<QAction*> stepBars_;        ///< They show these two.
  QMenu* recentMenu_ = nullptr;
  QList<QAction*> beginnings_; ///< Open, new and paste.
  QList<QAction*> needFile_, needRegion_;
  QAction* undo_ = nullptr;
  QAction* redo_ = nullptr;
  QAction* run_ = nullptr;
};

} // namespace espalier::ui
