#include "ui/window/workbench.h"

#include "ui/code/ast_pane.h"
#include "ui/code/code_pane.h"
#include "ui/code/source_pane.h"
#include "ui/dependences/dependences_pane.h"
#include "ui/diagram/diagram_pane.h"
#include "ui/history/compare_pane.h"
#include "ui/history/history_pane.h"
#include "ui/lesson/lesson_pane.h"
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

constexpr int layoutVersion = 2;
enum Place { TopLeft, BottomLeft, TopRight, BottomMiddle, BottomRight };

} // namespace

Workbench::Workbench(Desk& desk)
    : schedule_(new SchedulePane(desk)), diagram_(new DiagramPane(desk)),
      source_(new SourcePane(desk)), lesson_(new LessonPane(desk)), desk_(desk) {
  setWindowFlags(Qt::Widget);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setContextMenuPolicy(Qt::NoContextMenu);
  places_ = {
      {schedule_, diagram_, new RegionsPane(desk)},
      {source_, new HistoryPane(desk), new ModelPane(desk), new SuggestionsPane(desk), lesson_},
      {new CodePane(desk), new AstPane(desk), new DependencesPane(desk), new ComparePane(desk)},
      {new SpacePane(desk), new MemoryPane(desk)},
      {new RuntimePane(desk), new SweepPane(desk), new TunePane(desk)}};
  auto* moved = new QTimer(this);
  moved->setSingleShot(true);
  connect(moved, &QTimer::timeout, this, &Workbench::updateTabs);
  for (const QList<Pane*>& place : places_)
    panes_ << place;
  for (Pane* pane : panes_) {
    addDockWidget(Qt::LeftDockWidgetArea, pane);
    const auto later = qOverload<>(&QTimer::start);
    connect(pane, &QDockWidget::visibilityChanged, moved, later);
    connect(pane, &QDockWidget::dockLocationChanged, moved, later);
    connect(pane, &QDockWidget::topLevelChanged, moved, later);
    pane->setEnlarger([this, pane] { toggleEnlarged(pane); });
  }
  connect(&desk.loader, &Loader::opened, this, &Workbench::showLesson);
  arrangePanes();
  resetLayout();
}

void Workbench::offerInTrees(QMenu* steps) {
  for (QWidget* view : {schedule_->view(), diagram_->view()}) {
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, steps,
            [view, steps](const QPoint& point) { steps->popup(view->mapToGlobal(point)); });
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

void Workbench::showLesson() {
  if (!desk_.loader.opening().lesson)
    return lesson_->hide();
  lesson_->bringForward();
  resizeDocks({schedule_, lesson_}, {height() * 2 / 5, height() * 3 / 5}, Qt::Vertical);
}

void Workbench::arrangePanes() {
  for (Pane* pane : panes_)
    removeDockWidget(pane);
  const auto first = [this](Place place) { return places_[place].front(); };
  addDockWidget(Qt::LeftDockWidgetArea, first(TopLeft));
  splitDockWidget(first(TopLeft), first(TopRight), Qt::Horizontal);
  splitDockWidget(first(TopLeft), first(BottomLeft), Qt::Vertical);
  splitDockWidget(first(TopRight), first(BottomMiddle), Qt::Vertical);
  splitDockWidget(first(BottomMiddle), first(BottomRight), Qt::Horizontal);
  for (const QList<Pane*>& place : places_) {
    for (Pane* pane : place) {
      if (pane != place.front())
        tabifyDockWidget(place.front(), pane);
      pane->show();
    }
    place.front()->raise();
  }
  defaultLayout_ = saveState();
}

void Workbench::resetLayout() {
  unenlarged_.clear();
  restoreState(defaultLayout_);
  const auto first = [this](Place place) { return places_[place].front(); };
  const auto percent = [](int whole, int part) { return whole * part / 100; };
  resizeDocks({first(TopLeft), first(TopRight)}, {percent(width(), 37), percent(width(), 63)},
              Qt::Horizontal);
  resizeDocks({first(BottomMiddle), first(BottomRight)},
              {percent(width(), 32), percent(width(), 31)}, Qt::Horizontal);
  resizeDocks(
      {first(TopLeft), first(BottomLeft), first(TopRight), first(BottomMiddle)},
      {percent(height(), 56), percent(height(), 44), percent(height(), 40), percent(height(), 60)},
      Qt::Vertical);
  showLesson();
}

void Workbench::rememberLayout() const {
  if (laidOut_ && unenlarged_.isEmpty() && lesson_->isHidden())
    QSettings().setValue("layout", saveState(layoutVersion));
}

void Workbench::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  // Only now is there a size to share out.
  if (!std::exchange(laidOut_, true) &&
      !restoreState(QSettings().value("layout").toByteArray(), layoutVersion))
    resetLayout();
}

void Workbench::updateTabs() {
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
