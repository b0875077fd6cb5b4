#include "ui/history/history_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QHeaderView>

namespace espalier::ui {
namespace {

int stateOf(const QTreeWidgetItem* item) {
  return item->data(0, Qt::UserRole).toInt();
}

} // namespace

QString timeOf(const HistoryState& state) {
  if (state.measurements.empty())
    return {};
  const Measurement& last = state.measurements.back();
  return (last.verified ? duration(last.transformed.median) + ", " : "") + speedupText(last);
}

HistoryPane::HistoryPane(Desk& desk)
    : Pane("history", "History"), desk_(desk),
      view_(outline("History", {"Step", "Verdict", "Time"})), edit_(new QAction("Edit", this)),
      delete_(new QAction("Delete", this)) {
  view_->setRootIsDecorated(false);
  view_->setItemsExpandable(false);
  view_->setAllColumnsShowFocus(true);
  view_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  view_->setContextMenuPolicy(Qt::ActionsContextMenu);
  view_->header()->setStretchLastSection(false);
  view_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  edit_->setShortcut(Qt::Key_F2);
  edit_->setToolTip("Change this step, and replay the later ones on a new branch (F2)");
  delete_->setShortcut(QKeySequence::Delete);
  delete_->setToolTip("Leave this step out, and replay the later ones on a new branch (Del)");
  for (QAction* action : {edit_, delete_}) {
    action->setShortcutContext(Qt::WidgetShortcut);
    view_->addAction(action);
    QToolButton* button = toolButton(action->text() + " step", {});
    button->setDefaultAction(action);
    addTool(button);
  }
  setBody(column({view_}));

  connect(edit_, &QAction::triggered, this, &HistoryPane::editStep);
  connect(delete_, &QAction::triggered, this, &HistoryPane::deleteStep);
  connect(view_, &QTreeWidget::itemDoubleClicked, this, &HistoryPane::editStep);
  connect(view_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item)
      desk_.document.goTo(stateOf(item));
  });
  connect(view_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
    desk_.stepper.rewrite(stateOf(item), parseSteps(item->text(0)));
    QTimer::singleShot(0, this, &HistoryPane::invalidate); // The row keeps its own step.
  });
  connect(&desk.document, &Document::subjectChanged, this, [this] { items_.clear(); });
  connect(&desk.document, &Document::historyChanged, this, &HistoryPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void HistoryPane::refresh() {
  const History& history = desk_.document.history();
  const QSignalBlocker blocker(view_);
  if (static_cast<int>(items_.size()) != history.size()) {
    view_->clear();
    addBranch(view_->invisibleRootItem(), History::original);
    view_->expandAll();
  }
  const std::vector<int> path = history.pathTo(history.current());
  for (int state = 0; state < history.size(); ++state)
    describe(state, std::ranges::binary_search(path, state));
  view_->setCurrentItem(items_[history.current()]);
  edit_->setEnabled(history.canUndo());
  delete_->setEnabled(history.canUndo());
}

void HistoryPane::addBranch(QTreeWidgetItem* parent, int state) {
  for (bool first = state != History::original;; first = false) {
    auto* item = items_[state] = new QTreeWidgetItem(parent);
    item->setData(0, Qt::UserRole, state);
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setIcon(0, icon(first ? "branch" : "state", &Theme::muted));
    const std::vector<int>& children = desk_.document.history().at(state).children;
    if (children.empty())
      return;
    for (size_t side = 0; side + 1 < children.size(); ++side)
      addBranch(item, children[side]);
    state = children.back();
  }
}

void HistoryPane::describe(int state, bool onPath) {
  const HistoryState& at = desk_.document.history().at(state);
  QTreeWidgetItem* item = items_[state];
  item->setText(0, state == History::original ? "original" : qs(at.step));
  item->setFont(0, scaled(view_->font(), 1, state == desk_.document.history().current()));
  item->setForeground(0, onPath ? theme().text : theme().muted);
  item->setText(2, timeOf(at));
  if (at.verdict) {
    item->setText(1, qs(toString(at.verdict->kind)));
    item->setIcon(1, iconOf(toneOf(*at.verdict)));
    item->setToolTip(1, plainTip(qs(at.verdict->reason)));
  }
}

void HistoryPane::editStep() {
  if (desk_.document.history().canUndo())
    view_->editItem(view_->currentItem(), 0);
}

void HistoryPane::deleteStep() {
  desk_.stepper.rewrite(desk_.document.history().current(), {});
}

} // namespace espalier::ui
