#include "ui/tree/schedule_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"
#include "ui/tree/loop_drag.h"
#include "ui/tree/schedule_view.h"
#include "ui/tree/step_editor.h"

#include <QScopedValueRollback>

namespace espalier::ui {

SchedulePane::SchedulePane(Desk& desk)
    : Pane("schedule", "Schedule"), desk_(desk), view_(new ScheduleView("Schedule tree")),
      note_(new EmptyNote(view_)),
      raw_(toolButton("isl nodes", "Show isl's own nodes: domain, bands, sequences and filters")),
      editor_(new StepEditor(desk, view_)) {
  view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  raw_->setCheckable(true);
  addTool(raw_);
  QBoxLayout* body = column({withShares(desk, view_)});
  body->setContentsMargins(0, 4, 0, 0);
  setBody(body);
  enableDragging();

  const auto showWitness = [this] { view_->rows().setWitness(desk_.stepper.witness()); };
  connect(raw_, &QToolButton::toggled, this, &SchedulePane::showTree);
  connect(&desk.snapshots, &Snapshots::treeChanged, this, &SchedulePane::showTree);
  connect(&desk.selection, &Selection::changed, this, &SchedulePane::showSelection);
  connect(&desk.stepper, &Stepper::refusalChanged, this, showWitness);
  connect(&desk.document, &Document::stateChanged, this, showWitness);
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          &SchedulePane::readSelection);
}

QWidget* SchedulePane::view() const {
  return view_;
}

void SchedulePane::edit(const StepOffer& offer) {
  bringForward();
  view_->scrollTo(view_->currentIndex());
  editor_->edit(offer, view_->visualRect(view_->currentIndex()));
}

void SchedulePane::showTree() {
  {
    const QScopedValueRollback guard(updating_, true);
    view_->setTree(desk_.snapshots.tree(), raw_->isChecked());
  }
  note_->say(desk_.document.region() ? capitalised(desk_.snapshots.treeProblem())
                                     : "There is no loop nest to show yet. Mend the source, or "
                                       "look in Regions for why its loops were left out.");
  showSelection();
}

void SchedulePane::showSelection() {
  if (updating_)
    return;
  const QScopedValueRollback guard(updating_, true);
  QItemSelection selected;
  for (const QModelIndex& index : view_->rows().indexes())
    if (desk_.selection.contains(view_->rows().rowAt(index)))
      selected.select(index, index);
  view_->selectionModel()->select(selected, QItemSelectionModel::ClearAndSelect);
  if (!selected.isEmpty() && !selected.contains(view_->currentIndex()))
    view_->selectionModel()->setCurrentIndex(selected.first().topLeft(),
                                             QItemSelectionModel::NoUpdate);
}

void SchedulePane::readSelection() {
  if (updating_)
    return;
  std::vector<const TreeRow*> rows;
  for (const QModelIndex& index : view_->selectionModel()->selectedIndexes())
    rows.push_back(&view_->rows().rowAt(index));
  {
    const QScopedValueRollback guard(updating_, true);
    desk_.selection.select(rows);
  }
  if (rows.size() > 2)
    showSelection();
}

void SchedulePane::enableDragging() {
  new LoopDrag(
      desk_, view_->viewport(),
      [this](const QPoint& point) {
        const QModelIndex index = view_->indexAt(point);
        return index.isValid() ? &view_->rows().rowAt(index) : nullptr;
      },
      [this](const TreeRow* target, Tone tone, const QString& text) {
        view_->setTarget({});
        if (target)
          for (const QModelIndex& index : view_->rows().indexes())
            if (&view_->rows().rowAt(index) == target)
              view_->setTarget(index, tone, text);
      });
}

} // namespace espalier::ui
