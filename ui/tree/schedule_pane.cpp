#include "ui/tree/schedule_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"
#include "ui/tree/loop_drag.h"
#include "ui/tree/schedule_view.h"
#include "ui/tree/step_editor.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QSettings>

namespace espalier::ui {

SchedulePane::SchedulePane(Desk& desk)
    : Pane("schedule", "Schedule"), desk_(desk), view_(new ScheduleView("Schedule tree")),
      note_(new EmptyNote(view_)),
      raw_(toolButton("isl nodes",
                      "Show isl's own nodes, with their schedules and options to copy and edit")),
      editor_(new StepEditor(desk, view_)) {
  view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  QToolButton* bounds = toolButton("Bounds", "Write each loop with its bounds");
  for (QToolButton* tool : {bounds, raw_}) {
    tool->setCheckable(true);
    addTool(tool);
  }
  connect(bounds, &QToolButton::toggled, this, [this](bool on) {
    QSettings().setValue("bounds", on);
    view_->rows().setBounds(on);
  });
  bounds->setChecked(QSettings().value("bounds").toBool());
  QBoxLayout* body = column({withShares(desk, view_)});
  body->setContentsMargins(0, 4, 0, 0);
  setBody(body);
  enableDragging();
  enableFields();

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
  // What the selected loop holds should be in view too.
  QModelIndex last = view_->currentIndex();
  while (last.isValid() && view_->rows().rowCount(last) > 0)
    last = view_->rows().index(view_->rows().rowCount(last) - 1, 0, last);
  view_->scrollTo(last);
  view_->scrollTo(view_->currentIndex());
}

void SchedulePane::showSelection() {
  if (updating_)
    return;
  const QScopedValueRollback guard(updating_, true);
  QItemSelection selected;
  for (const QModelIndex& index : view_->rows().indexes())
    if (!view_->rows().isFieldRow(index) && desk_.selection.contains(view_->rows().rowAt(index)))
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

void SchedulePane::enableFields() {
  connect(view_, &QTreeView::doubleClicked, this, &SchedulePane::editField);
  watchEvents(view_, [this](QEvent* event) {
    const QModelIndex current = view_->currentIndex();
    if (event->type() != QEvent::KeyPress || !current.isValid() || !view_->hasFocus())
      return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Copy))
      QApplication::clipboard()->setText(raw_->isChecked() ? view_->rows().islTextAt(current)
                                                           : qs(view_->rows().rowAt(current).text));
    else if (key->key() == Qt::Key_F2 || key->key() == Qt::Key_Return)
      editField();
    else
      return false;
    return true;
  });
}

void SchedulePane::editField() {
  const QModelIndex index = view_->currentIndex();
  if (const NodeField* field = view_->rows().fieldAt(index))
    editor_->edit(view_->rows().rowAt(index), *field, view_->visualRect(index));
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
