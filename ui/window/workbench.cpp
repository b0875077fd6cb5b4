#include "ui/window/workbench.h"

#include "core/model/check.h"
#include "ui/code/ast_pane.h"
#include "ui/code/code_pane.h"
#include "ui/code/source_pane.h"
#include "ui/common/text.h"
#include "ui/dependences/dependences_pane.h"
#include "ui/diagram/diagram_pane.h"
#include "ui/history/compare_pane.h"
#include "ui/history/history_pane.h"
#include "ui/lesson/lesson_pane.h"
#include "ui/locality/locality_pane.h"
#include "ui/memory/memory_pane.h"
#include "ui/model/model_pane.h"
#include "ui/regions/regions_pane.h"
#include "ui/runtime/runtime_pane.h"
#include "ui/space/space_pane.h"
#include "ui/suggestions/suggestions_pane.h"
#include "ui/sweep/sweep_pane.h"
#include "ui/tree/schedule_pane.h"
#include "ui/tune/tune_pane.h"

#include <QMenu>
#include <QSettings>

namespace espalier::ui {
namespace {

constexpr int layoutVersion = 3;

} // namespace

Workbench::Workbench(Desk& desk)
    : schedule_(new SchedulePane(desk)), diagram_(new DiagramPane(desk)),
      source_(new SourcePane(desk)), lesson_(new LessonPane(desk)), desk_(desk) {
  setWindowFlags(Qt::Widget);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setContextMenuPolicy(Qt::NoContextMenu);
  panes_ = {schedule_,
            diagram_,
            new RegionsPane(desk),
            source_,
            new HistoryPane(desk),
            new ModelPane(desk),
            new SuggestionsPane(desk),
            new CodePane(desk),
            new AstPane(desk),
            new DependencesPane(desk),
            new ComparePane(desk),
            new SpacePane(desk),
            new MemoryPane(desk),
            new RuntimePane(desk),
            new SweepPane(desk),
            new TunePane(desk),
            new LocalityPane(desk),
            lesson_};
  auto* moved = new QTimer(this);
  moved->setSingleShot(true);
  connect(moved, &QTimer::timeout, this, &Workbench::updateTabs);
  for (Pane* pane : panes_) {
    addDockWidget(Qt::LeftDockWidgetArea, pane);
    const auto later = qOverload<>(&QTimer::start);
    connect(pane, &QDockWidget::visibilityChanged, moved, later);
    connect(pane, &QDockWidget::dockLocationChanged, moved, later);
    connect(pane, &QDockWidget::topLevelChanged, moved, later);
    connect(pane->toggleViewAction(), &QAction::toggled, moved, later);
    pane->setEnlarger([this, pane] { toggleEnlarged(pane); });
  }
  connect(&desk.loader, &Loader::leaving, this, &Workbench::rememberLayout);
  connect(&desk.loader, &Loader::opened, this, &Workbench::fitToFile);
  connect(lesson_, &LessonPane::turned, this, &Workbench::showLessonPanes);
  for (const Purpose purpose : {Purpose::Learn, Purpose::Present, Purpose::Optimize})
    arrangePanes(purpose);
  resetLayout();
}

Pane& Workbench::pane(const QString& name) const {
  const auto found = std::ranges::find_if(
      panes_, [&](const Pane* pane) { return pane->windowTitle().toLower() == name; });
  ensure(found != panes_.end(), "layouts and lessons name only panes that there are");
  return **found;
}

void Workbench::offerInTrees(const std::function<QMenu*()>& steps) {
  for (QWidget* view : {schedule_->view(), diagram_->view()}) {
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this,
            [view, steps](const QPoint& point) { steps()->popup(view->mapToGlobal(point)); });
  }
}

void Workbench::toggleEnlarged(Pane* pane) {
  if (!unenlarged_.isEmpty()) {
    restoreState(std::exchange(unenlarged_, {}));
    return pane->bringForward();
  }
  unenlarged_ = saveState();
  const QList<QDockWidget*> beside = tabifiedDockWidgets(pane);
  for (Pane* other : panes_)
    if (other != pane && !beside.contains(other))
      other->hide();
}

Purpose Workbench::usualPurpose() const {
  return desk_.loader.opening().lesson ? Purpose::Learn : Purpose::Optimize;
}

void Workbench::setPurpose(Purpose purpose) {
  if (purpose == purpose_)
    return;
  rememberLayout();
  purpose_ = purpose;
  restoreLayout();
  schedule_->view()->setFocus();
}

void Workbench::fitToFile() {
  if (purpose_ == Purpose::Optimize && usualPurpose() == Purpose::Optimize)
    return showRegionsIfSeveral();
  if (purpose_ != Purpose::Present)
    purpose_ = usualPurpose();
  restoreLayout();
}

void Workbench::showRegionsIfSeveral() {
  const Input* input = desk_.document.input();
  if (!input || !pane("regions").isHidden() ||
      (input->file.regions.size() == 1 && input->file.rejected.empty()))
    return;
  pane("regions").show();
  schedule_->raise();
}

void Workbench::showLessonPanes() {
  const Lesson* lesson = lesson_->lesson();
  if (!lesson) {
    lesson_->hide();
    return;
  }
  std::string figure = lesson->figure;
  if (const size_t task = lesson_->taskNumber();
      task < lesson->tasks.size() && !lesson->tasks[task].figure.empty())
    figure = lesson->tasks[task].figure;
  pane(qs(figure)).bringForward();
  schedule_->view()
      ->setFocus(); // Next is disabled now, and would hand the keyboard to the palette.
}

void Workbench::arrangePanes(Purpose purpose) {
  for (Pane* pane : panes_)
    removeDockWidget(pane);
  const std::vector<PanePlace>& places = placesFor(purpose);
  for (const PanePlace& place : places)
    if (Pane* first = &pane(place.open.front()); place.from < 0)
      addDockWidget(Qt::LeftDockWidgetArea, first);
    else
      splitDockWidget(&pane(places[place.from].open.front()), first, place.split);
  for (const PanePlace& place : places) {
    Pane& first = pane(place.open.front());
    for (const QString& name : place.open + place.closed) {
      if (&pane(name) != &first)
        tabifyDockWidget(&first, &pane(name));
      pane(name).setVisible(place.open.contains(name));
    }
    first.raise();
  }
  defaultLayouts_[purpose] = saveState();
}

void Workbench::restoreLayout() {
  unenlarged_.clear();
  if (purpose_ != Purpose::Optimize ||
      !restoreState(QSettings().value("layout").toByteArray(), layoutVersion))
    return resetLayout();
  lesson_->setVisible(lesson_->lesson() != nullptr);
  lesson_->raise();
  showRegionsIfSeveral();
}

void Workbench::resetLayout() {
  unenlarged_.clear();
  restoreState(defaultLayouts_.at(purpose_));
  if (const Lesson* lesson = lesson_->lesson()) {
    for (const std::string& name : lesson->panes)
      pane(qs(name)).show();
    pane(qs(lesson->figure)).show();
    if (purpose_ != Purpose::Optimize && lesson->figure != "iterations" &&
        std::ranges::count(lesson->panes, "iterations") == 0)
      pane("iterations").hide();
    lesson_->bringForward();
    pane("code").raise();
  }
  showLessonPanes();
  if (purpose_ == Purpose::Optimize)
    showRegionsIfSeveral();
  shareOutRoom();
}

void Workbench::shareOutRoom() {
  QList<QDockWidget*> wide, high;
  QList<int> widths, heights;
  for (const PanePlace& place : placesFor(purpose_)) {
    const QStringList names = place.open + place.closed;
    const auto open =
        std::ranges::find_if(names, [this](const QString& name) { return !pane(name).isHidden(); });
    if (open != names.end() && place.width > 0) {
      wide << &pane(*open);
      widths << width() * place.width / 100;
    }
    if (open != names.end() && place.height > 0) {
      high << &pane(*open);
      heights << height() * place.height / 100;
    }
  }
  // From the right, so that a place which spans others has the last word.
  for (qsizetype place = wide.size(); place-- > 0;)
    resizeDocks({wide[place]}, {widths[place]}, Qt::Horizontal);
  resizeDocks(high, heights, Qt::Vertical);
}

void Workbench::rememberLayout() const {
  if (laidOut_ && purpose_ == Purpose::Optimize && unenlarged_.isEmpty() && !lesson_->lesson())
    QSettings().setValue("layout", saveState(layoutVersion));
}

void Workbench::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  // Only now is there a size to share out.
  if (!std::exchange(laidOut_, true))
    restoreLayout();
}

void Workbench::updateTabs() {
  // Closing the pane that had the whole window gives the window back.
  if (!unenlarged_.isEmpty() && std::ranges::all_of(panes_, &QWidget::isHidden))
    restoreState(std::exchange(unenlarged_, {}));
  for (Pane* pane : panes_) {
    QList<Pane*> group;
    const QList<QDockWidget*> others = tabifiedDockWidgets(pane);
    for (Pane* other : panes_)
      if (other == pane || (others.contains(other) && !other->isHidden() && !other->isFloating() &&
                            !pane->isFloating()))
        group << other;
    pane->setGroup(group);
  }
}

} // namespace espalier::ui
