#include "ui/window/main_window.h"

#include "ui/code/source_pane.h"
#include "ui/common/text.h"
#include "ui/help/help.h"
#include "ui/palette/step_palette.h"
#include "ui/window/activity.h"
#include "ui/window/workbench.h"

#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QStackedWidget>

namespace espalier::ui {
namespace {

/// A workspace is saved, not exported.
std::vector<FormatInfo> offeredFormats() {
  std::vector<FormatInfo> formats = exportFormats();
  std::erase_if(formats, [](const FormatInfo& format) { return format.name == "workspace"; });
  return formats;
}

} // namespace

void MainWindow::addFileMenu() {
  QMenu* menu = menuBar()->addMenu("&File");
  beginnings_ = {
      menu->addAction(icon("open"), "&Open…", QKeySequence::Open, &files_, &Files::chooseAndOpen),
      menu->addAction(icon("new"), "&New Kernel", QKeySequence::New, &files_, &Files::newKernel),
      menu->addAction(icon("paste"), "&Paste isl Text", {"Ctrl+Shift+V"}, &files_,
                      &Files::pasteIsl)};
  QAction* project = new QAction(icon("open"), "Open Pro&ject…", this);
  project->setShortcut({"Ctrl+Shift+O"});
  connect(project, &QAction::triggered, this, &MainWindow::showProject);
  menu->insertAction(beginnings_.at(1), project);
  recentMenu_ = menu->addMenu("Open &Recent");
  menu->addSeparator();
  // An edit waits for steps that are being judged, and lets searches go on. Reload starts afresh.
  const auto reload = [this] {
    activity_->cancel();
    desk_.loader.reloadFromDisk();
  };
  needFile_ << menu->addAction("Re&load", {"Ctrl+R"}, this, reload)
            << menu->addAction("Compiler &Flags", &workbench_->source(), &SourcePane::editFlags);
  menu->addSeparator();
  needRegion_ << menu->addAction("&Save Workspace", QKeySequence::Save, this,
                                 [this] { files_.save(false); })
              << menu->addAction("Save Workspace &As…", {"Ctrl+Shift+S"}, this,
                                 [this] { files_.save(true); });
  needFile_ << menu->addAction("Save Source", this, [this] { desk_.loader.saveSource(); })
            << menu->addAction("Save So&urce As…", &files_, &Files::saveSourceAs);
  QMenu* exports = menu->addMenu("&Export");
  for (const FormatInfo& format : offeredFormats())
    exports->addAction(plainCaption(qs(format.title)) + "…", this,
                       [this, format] { files_.chooseAndExport(format); });
  needRegion_ << exports->menuAction();
  menu->addSeparator();
  needFile_ << menu->addAction("&Close", {"Ctrl+W"}, &files_, &Files::close);
  menu->addAction("&Quit", {"Ctrl+Q"}, this, &QWidget::close);
}

void MainWindow::addEditMenu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  undo_ =
      menu->addAction(icon("undo"), "&Undo", QKeySequence::Undo, &desk_.document, &Document::undo);
  redo_ = menu->addAction(icon("redo"), "&Redo", &desk_.document, &Document::redo);
  redo_->setShortcuts({{"Ctrl+Shift+Z"}, {"Ctrl+Y"}});
  menu->addSeparator();
  needRegion_ << menu->addAction(icon("search"), "&Type a Step", {"Ctrl+K"}, this,
                                 [this] { palette_->setFocus(Qt::ShortcutFocusReason); });
  QMenu* copies = menu->addMenu(icon("copy"), "&Copy As");
  for (const FormatInfo& format : offeredFormats())
    if (!format.painted)
      copies->addAction(plainCaption(qs(format.title)), this,
                        [this, format] { files_.exportTo(format, {}); });
  needRegion_ << copies->menuAction();
  menu->addSeparator();

  QMenu* limits = menu->addMenu("Time &Limit of a Verdict");
  desk_.document.setTimeLimit(
      QSettings().value("timeLimit", desk_.document.timeLimit()).toDouble());
  connect(limits, &QMenu::aboutToShow, this, [this, limits] {
    limits->clear();
    for (const double seconds :
         std::set{1.0, 3.0, 10.0, 30.0, 120.0, 600.0, desk_.document.timeLimit()}) {
      QAction* limit = limits->addAction(QString::number(seconds) + " s", this, [this, seconds] {
        desk_.document.setTimeLimit(seconds);
        QSettings().setValue("timeLimit", seconds);
      });
      limit->setCheckable(true);
      limit->setChecked(seconds == desk_.document.timeLimit());
    }
  });
}

void MainWindow::addRunMenu() {
  QMenu* menu = menuBar()->addMenu("&Run");
  run_ = menu->addAction(icon("run", &Theme::good), "&Run", Qt::Key_F5, this, [this] {
    Pane& runtime = workbench_->pane("runtime");
    runtime.show();
    desk_.runner.run();
    if (desk_.runner.running()) // Else a search has the machine, and its pane stays in front.
      runtime.raise();
  });
  run_->setToolTip("Verify and time this schedule against your own code (F5)");
  needRegion_ << run_;
  menu->addAction(icon("stop"), "&Cancel", {"Ctrl+."}, activity_, &Activity::cancel);
}

void MainWindow::addViewMenu() {
  QMenu* menu = menuBar()->addMenu("&View");
  addLayoutMenu(menu);
  menu->addSeparator();
  int number = 0;
  for (Pane* pane : workbench_->panes()) {
    ++number;
    const QKeySequence keys(number <= 9 ? QString("Ctrl+%1").arg(number)
                                        : QString("Ctrl+Alt+%1").arg(number - 9));
    needFile_ << menu->addAction(pane->windowTitle(), keys, pane, &Pane::enter);
  }
  menu->addSeparator();

  QAction* dark = menu->addAction("&Dark");
  dark->setCheckable(true);
  dark->setChecked(theme().dark);
  connect(dark, &QAction::toggled, this, [this](bool on) {
    QSettings().setValue("dark", on);
    applyTheme(on, workbench_->purpose() == Purpose::Present);
  });
}

void MainWindow::addLayoutMenu(QMenu* view) {
  QMenu* menu = view->addMenu("&Layout");
  QAction* fullScreen = view->addAction("Present in &Full Screen", Qt::Key_F11);
  fullScreen->setCheckable(true);
  const auto choose = [this, fullScreen](Purpose purpose) {
    const bool large = purpose == Purpose::Present;
    if (large != (workbench_->purpose() == Purpose::Present))
      applyTheme(theme().dark, large);
    workbench_->setPurpose(purpose);
    fullScreen->setChecked(large && fullScreen->isChecked());
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, fullScreen->isChecked()));
  };
  connect(fullScreen, &QAction::triggered, this,
          [this, choose](bool on) { choose(on ? Purpose::Present : workbench_->usualPurpose()); });
  for (const auto& [title, purpose] :
       {std::pair("&Learn", Purpose::Learn), std::pair("&Present", Purpose::Present),
        std::pair("&Optimize", Purpose::Optimize)}) {
    QAction* action = menu->addAction(title, this, [choose, purpose] { choose(purpose); });
    action->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, action,
            [this, action, purpose] { action->setChecked(workbench_->purpose() == purpose); });
  }
  menu->addSeparator();
  needFile_ << menu->addAction("&Reset Layout", workbench_, &Workbench::resetLayout);
}

void MainWindow::addHelpMenu() {
  QMenu* menu = menuBar()->addMenu("&Help");
  addHelpActions(menu);
  showStepTipsOver(pages_);
  menu->addAction("&About Espalier", this, [this] {
    QMessageBox::about(this, "About Espalier",
                       "Espalier " ESPALIER_VERSION "\nExplore the schedules of loop nests, with "
                       "every step checked and every speed-up verified.");
  });
}

} // namespace espalier::ui
