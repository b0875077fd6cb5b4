#include "ui/dependences/dependences_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace espalier::ui {
namespace {

QString tuple(const std::vector<std::string>& parts) {
  return parts.empty() ? "–" : '(' + joined(parts, ", ") + ')';
}

} // namespace

DependencesPane::DependencesPane(Desk& desk)
    : Pane("dependences", "Dependences"), desk_(desk), job_(desk.lanes.views),
      view_(outline("Dependences", {"Order", "Kind", "Array", "From → to", "Loops", "Distance",
                                    "Carried by", "Relation"})),
      note_(new EmptyNote(view_)) {
  view_->setRootIsDecorated(false);
  view_->setAllColumnsShowFocus(true);
  setBody(column({view_}));
  connect(&desk.document, &Document::stateChanged, this, [this] {
    job_.cancel();
    invalidate();
  });
  connect(&desk.selection, &Selection::changed, this, [this] {
    if (!desk_.selection.dependence())
      view_->setCurrentItem(nullptr);
  });
  connect(view_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
    if (item)
      desk_.selection.selectDependence(rows_.at(view_->indexOfTopLevelItem(item)));
  });
}

void DependencesPane::refresh() {
  job_.ask([steps = desk_.document.steps()](
               Engine& engine, const Cancel& cancel) { return engine.dependences(steps, cancel); },
           [this](const std::vector<DependenceRow>& rows) {
             const RegionDescription& region = *desk_.document.region();
             showRows(rows, region.hasAccesses || region.dependences
                                ? "There are no dependences: the instances may run in any order."
                                : "The input gives no accesses. Add them in the Model pane.");
           },
           [this](const QString& problem) { showRows({}, capitalised(problem)); });
}

void DependencesPane::showRows(const std::vector<DependenceRow>& rows, const QString& ifNone) {
  const QSignalBlocker blocker(view_);
  view_->clear();
  rows_ = rows;
  const QIcon kept = iconOf(Tone::Good), broken = iconOf(Tone::Bad);
  for (const DependenceRow& row : rows) {
    QTreeWidgetItem* item =
        addRow(view_->invisibleRootItem(),
               {row.broken ? "broken" : "kept", qs(toString(row.kind)), qs(row.array),
                qs(row.source) + " → " + qs(row.sink), tuple(row.loops), tuple(row.distance),
                row.carriedBy.empty() ? "no loop" : qs(row.carriedBy), qs(row.relation)});
    item->setIcon(0, row.broken ? broken : kept);
  }
  fitColumns(view_, true);
  note_->say(rows.empty() ? ifNone : QString());
}

} // namespace espalier::ui
