#include "ui/window/main_window.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/lesson/lesson_pane.h"
#include "ui/lesson/progress.h"
#include "ui/palette/step_palette.h"
#include "ui/project/project_window.h"
#include "ui/start/samples.h"
#include "ui/start/start_page.h"
#include "ui/tree/schedule_pane.h"
#include "ui/verdict/verdict_bar.h"
#include "ui/window/activity.h"
#include "ui/window/step_actions.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QDateTime>
#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>

namespace espalier::ui {
namespace {

QString droppedFile(const QDropEvent* event) {
  return event->mimeData()->urls().value(0).toLocalFile();
}

QString summaryOf(const Document& document) {
  const RegionDescription* region = document.region();
  if (!region)
    return {};
  const FileDescription& file = document.input()->file;
  QStringList parts{counted(region->loops, "loop") + ", " +
                    counted(region->statements.size(), "statement")};
  if (file.regions.size() > 1)
    parts
        << QString("region %1 of %2").arg(document.workspace().region + 1).arg(file.regions.size());
  if (!file.rejected.empty())
    parts << counted(file.rejected.size(), "loop") + " left out, see Regions";
  if (document.history().canUndo())
    parts << counted(document.steps().size(), "step") + " taken";
  if (const auto stale = std::ranges::count_if(document.history().states(), &HistoryState::stale))
    parts << counted(stale, "stale step") + ", see History";
  return parts.join("  ·  ");
}

} // namespace

MainWindow::MainWindow()
    : workbench_(new Workbench(desk_)),
      steps_(
          new StepActions(desk_, workbench_,
                          [this](const StepOffer& offer) { workbench_->schedule().edit(offer); })),
      palette_(new StepPalette(desk_, this, workbench_->schedule().view())),
      activity_(new Activity(desk_)), summary_(plainLabel({}, true)), pages_(new QStackedWidget) {
  setWindowIcon(QIcon(":/icons/espalier.svg"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  addFileMenu();
  addEditMenu();
  needRegion_ << menuBar()->addMenu(steps_->menu());
  addRunMenu();
  addViewMenu();
  addHelpMenu();
  addToolbar();
  addStartPage();
  pages_->addWidget(workbench_);
  QBoxLayout* layout = column({new VerdictBar(desk_), pages_}, 0, 5);
  layout->setContentsMargins(5, 1, 5, 0);
  layout->setStretch(1, 1);
  setCentralWidget(holding(layout));
  summary_->setWordWrap(false);
  summary_->setIndent(6);
  statusBar()->addWidget(summary_, 1);
  statusBar()->addPermanentWidget(activity_);
  statusBar()->setSizeGripEnabled(false);

  workbench_->offerInTrees([this] { return steps_->contextMenu(); });
  const LessonPane* lesson = &workbench_->lesson();
  connect(lesson, &LessonPane::turned, this, &MainWindow::showTaughtSteps);
  connect(lesson, &LessonPane::saveWanted, this, [this] { files_.save(false); });
  connect(lesson, &LessonPane::lessonWanted, this,
          [this](const Lesson& next) { files_.open(openingOf(next)); });
  connect(&files_, &Files::recentChanged, this, &MainWindow::showRecent);
  connect(&files_, &Files::done, this,
          [this](const QString& what) { statusBar()->showMessage(what, 6000); });
  connect(&desk_.document, &Document::edited, this, &MainWindow::showDocument);
  showRecent();
  showDocument();
  if (!restoreGeometry(QSettings().value("geometry").toByteArray()))
    resize(QSize(1500, 900).boundedTo(screen()->availableSize() - QSize(2, 28)));
}

MainWindow::~MainWindow() {
  // The widgets refer to the desk, which as a member would go before them.
  delete project_;
  delete toolbar_;
  delete activity_;
  delete centralWidget();
}

void MainWindow::addToolbar() {
  toolbar_ = addToolBar("Steps");
  toolbar_->setMovable(false);
  usualSteps_ = new QToolBar(toolbar_);
  taughtSteps_ = new QToolBar(toolbar_);
  for (QToolBar* bar : {toolbar_, usualSteps_, taughtSteps_})
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  steps_->addButtons(usualSteps_);
  followTheme(toolbar_, [this] {
    const int side = QFontMetrics(QApplication::font()).height() + 3;
    for (QToolBar* bar : {toolbar_, usualSteps_, taughtSteps_}) {
      bar->setIconSize({side, side});
      for (QToolButton* button : bar->findChildren<QToolButton*>(Qt::FindDirectChildrenOnly))
        button->setIconSize({side, side});
    }
  });
  for (QAction* action : {beginnings_.front(), undo_, redo_}) {
    toolbar_->addAction(action);
    auto* button = static_cast<QToolButton*>(toolbar_->widgetForAction(action));
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    button->setAccessibleName(action->iconText());
  }
  toolbar_->addSeparator();
  for (QToolBar* bar : {usualSteps_, taughtSteps_}) {
    bar->layout()->setContentsMargins(0, 0, 0, 0);
    bar->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    stepBars_ << toolbar_->addWidget(bar);
  }
  showTaughtSteps();
  toolbar_->addSeparator();
  toolbar_->addAction(run_);
  toolbar_->addSeparator();
  toolbar_->addWidget(palette_);

  // In a narrow window the captions give way, or the palette would be pushed out of reach.
  QList<QToolButton*> captioned = toolbar_->findChildren<QToolButton*>(Qt::FindDirectChildrenOnly) +
                                  usualSteps_->findChildren<QToolButton*>();
  captioned.removeIf([](const QToolButton* button) {
    return button->toolButtonStyle() != Qt::ToolButtonTextBesideIcon;
  });
  const auto fitCaptions = [this, captioned] {
    const bool roomy = toolbar_->width() > 68 * QFontMetrics(QApplication::font()).height();
    for (QToolButton* button : captioned)
      button->setToolButtonStyle(roomy ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
  };
  followTheme(toolbar_, fitCaptions);
  watchEvents(toolbar_, [fitCaptions](QEvent* event) {
    if (event->type() == QEvent::Resize)
      fitCaptions();
    return false;
  });
}

void MainWindow::showTaughtSteps() {
  const LessonPane& pane = workbench_->lesson();
  const std::vector<std::string> verbs =
      pane.lesson() ? pane.lesson()->verbsUpTo(pane.taskNumber()) : std::vector<std::string>();
  steps_->offerFirst(verbs, taughtSteps_);
  stepBars_.front()->setVisible(verbs.empty());
  stepBars_.back()->setVisible(!verbs.empty());
}

void MainWindow::addStartPage() {
  start_ = new StartPage(beginnings_);
  QList<StartPage::Entry> entries;
  for (const Lesson& lesson : builtInLessons())
    entries.append({qs(lesson.title), qs(lesson.summary), QString::number(entries.size() + 1),
                    [this, &lesson] { files_.open(openingOf(lesson)); },
                    [&lesson] {
                      return std::pair(tasksEverMet(lesson), static_cast<int>(lesson.tasks.size()));
                    }});
  start_->addShelf("Lessons", std::exchange(entries, {}));
  for (const Sample& sample : samples()) {
    const QString suffix = QFileInfo(sample.name).suffix();
    entries.append({sample.title, sample.summary,
                    suffix == "c"    ? "C"
                    : suffix == "ll" ? "IR"
                                     : suffix,
                    [this, name = sample.name] {
                      files_.open({.request = {samplePath(name).toStdString()}, .scratch = true});
                    }});
  }
  start_->addShelf("Samples", entries);
  pages_->addWidget(start_);
}

void MainWindow::showRecent() {
  QList<StartPage::Entry> entries;
  for (const AbandonedWork& work : abandonedWork())
    entries.append(
        {work.lesson.empty() ? QFileInfo(qs(work.input)).fileName() : qs(work.lesson),
         counted(work.steps, "step") + ", " +
             QLocale().toString(QDateTime::fromSecsSinceEpoch(work.modified), QLocale::ShortFormat),
         "unsaved", [this, work] { files_.recover(work); }});
  const qsizetype unsaved = entries.size();
  for (const QString& path : files_.recent())
    entries.append({QFileInfo(path).fileName(), QFileInfo(path).path(), {}, [this, path] {
                      files_.openPath(path);
                    }});
  // The page has little room, and unsaved work leaves half of it to the files. The menu has all.
  constexpr qsizetype room = 8;
  const qsizetype files = std::min(entries.size() - unsaved, std::max(room / 2, room - unsaved));
  start_->setRecent(entries.mid(0, std::min(unsaved, room - files)) + entries.mid(unsaved, files));
  recentMenu_->clear();
  for (const StartPage::Entry& entry : entries)
    recentMenu_->addAction(
        plainCaption(entry.title + "  (" + (entry.tag + ' ' + entry.summary).trimmed() + ')'), this,
        entry.open, Qt::QueuedConnection);
  recentMenu_->setEnabled(!entries.isEmpty());
}

void MainWindow::showDocument() {
  const Document& document = desk_.document;
  const Input* input = document.input();
  const RegionDescription* region = document.region();
  QString title = input ? QFileInfo(qs(input->path)).fileName() : QString();
  if (region && !region->function.empty())
    title += ": " + qs(region->function);
  setWindowTitle(input ? title + "[*] – Espalier" : "Espalier[*]");
  setWindowModified(document.modified());
  summary_->setText(summaryOf(document));

  for (QAction* action : needFile_)
    action->setEnabled(input);
  for (QAction* action : needRegion_)
    action->setEnabled(region);
  palette_->setEnabled(region);
  undo_->setEnabled(document.history().canUndo());
  redo_->setEnabled(document.history().canRedo());
  toolbar_->setVisible(input);
  if (input && pages_->currentWidget() == start_) {
    pages_->setCurrentWidget(workbench_);
    workbench_->schedule().view()->setFocus();
  } else if (!input) {
    pages_->setCurrentWidget(start_);
  }
}

void MainWindow::showProject() {
  if (!project_)
    project_ = new ProjectWindow(desk_, files_, this);
  project_->show();
  project_->raise();
  project_->activateWindow();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!files_.mayLeave() || (project_ && !project_->mayLeave()))
    return event->ignore();
  if (project_)
    project_->hide();
  files_.keepScratchWork();
  QSettings().setValue("geometry", saveGeometry());
  workbench_->rememberLayout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!droppedFile(event).isEmpty())
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Later, so that a question about unsaved work does not hold up the drag's source.
  QTimer::singleShot(0, this, [this, path = droppedFile(event)] { files_.openPath(path); });
}

} // namespace espalier::ui
