#include "ui/history/history_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QHeaderView>
#include <QTreeWidgetItemIterator>

namespace espalier::ui {
namespace {

constexpr int stateRole = Qt::UserRole, regionRole = Qt::UserRole + 1;
constexpr int openRegion = -1;
constexpr int noState = -1; ///< Of a row of stale sizes.

int stateOf(const QTreeWidgetItem* item) {
  return item->data(0, stateRole).toInt();
}

int regionOf(const QTreeWidgetItem* item) {
  return item->data(0, regionRole).toInt();
}

QString nameOf(const VanishedRegion& region) {
  return region.function.empty() ? "vanished region" : "vanished region of " + qs(region.function);
}

void showAsStale(QTreeWidgetItem* item, int column, const QFont& plain) {
  QFont font = plain;
  font.setItalic(true);
  item->setFont(column, font);
  item->setForeground(column, theme().muted);
}

} // namespace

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
      visit(item);
  });
  connect(view_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
    desk_.stepper.rewrite(stateOf(item), parseSteps(item->text(0)));
    QTimer::singleShot(0, this, &HistoryPane::invalidate); // The row keeps its own step.
  });
  connect(&desk.document, &Document::subjectChanged, this, [this] {
    const QSignalBlocker blocker(view_); // The rows name states that may be gone.
    view_->clear();
    items_.clear();
  });
  connect(&desk.document, &Document::historyChanged, this, &HistoryPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void HistoryPane::refresh() {
  const History& history = desk_.document.history();
  const QSignalBlocker blocker(view_);
  if (static_cast<int>(items_.size()) != history.size())
    rebuild();
  for (QTreeWidgetItemIterator item(view_); *item; ++item)
    describe(*item);
  view_->setCurrentItem(items_[history.current()]);
  edit_->setEnabled(history.canUndo());
  delete_->setEnabled(history.canUndo());
}

void HistoryPane::rebuild() {
  const Workspace& workspace = desk_.document.workspace();
  QTreeWidgetItem* root = view_->invisibleRootItem();
  view_->clear();
  addBranch(root, openRegion, History::original);
  addStaleSettings(root, workspace.staleSettings());
  for (int region = 0; region < std::ssize(workspace.vanished); ++region) {
    if (historyOf(region).empty() && workspace.vanished[region].settings.empty())
      continue;
    // The original stands for the whole region, and the rest goes under it.
    auto* heading = new QTreeWidgetItem(root);
    heading->setData(0, stateRole, History::original);
    heading->setData(0, regionRole, region);
    heading->setIcon(0, icon("warning", &Theme::muted));
    for (const int first : historyOf(region).at(History::original).children)
      addBranch(heading, region, first);
    addStaleSettings(heading, workspace.vanished[region].settings);
  }
  view_->expandAll();
}

void HistoryPane::addBranch(QTreeWidgetItem* parent, int region, int state) {
  for (bool first = state != History::original;; first = false) {
    const HistoryState& at = historyOf(region).at(state);
    auto* item = new QTreeWidgetItem(parent);
    item->setData(0, stateRole, state);
    item->setData(0, regionRole, region);
    item->setFlags(item->flags().setFlag(Qt::ItemIsEditable, !at.stale()));
    item->setIcon(0, icon(first ? "branch" : "state", &Theme::muted));
    if (region == openRegion)
      items_[state] = item;
    if (at.children.empty())
      return;
    for (size_t side = 0; side + 1 < at.children.size(); ++side)
      addBranch(item, region, at.children[side]);
    state = at.children.back();
  }
}

void HistoryPane::addStaleSettings(QTreeWidgetItem* parent, const RegionSettings& settings) {
  const auto add = [&](const QString& text) {
    auto* item = new QTreeWidgetItem(parent, {text});
    item->setData(0, stateRole, noState);
    item->setIcon(0, icon("settings", &Theme::muted));
  };
  for (const auto& [name, value] : settings.sizes)
    add("size " + sizesText({{name, value}}));
  for (const auto& [name, expression] : settings.contents)
    add("contents " + qs(name) + " = " + qs(expression));
  for (const auto& [name, length] : settings.extents)
    add("extent " + sizesText({{name, length}}));
}

const History& HistoryPane::historyOf(int region) const {
  return region == openRegion ? desk_.document.history()
                              : desk_.document.workspace().vanished.at(region).history;
}

void HistoryPane::describe(QTreeWidgetItem* item) {
  const int state = stateOf(item), region = regionOf(item);
  if (state == noState || region != openRegion || historyOf(region).at(state).stale()) {
    item->setText(1, "stale");
    showAsStale(item, 0, view_->font());
    showAsStale(item, 1, view_->font());
  }
  if (state == noState)
    return;

  const History& history = historyOf(region);
  const HistoryState& at = history.at(state);
  if (state != History::original)
    item->setText(0, qs(at.step));
  else if (region == openRegion)
    item->setText(0, "original");
  else
    item->setText(0, nameOf(desk_.document.workspace().vanished[region]));

  if (at.stale()) {
    item->setToolTip(1, plainTip(capitalised(qs(at.whyStale))));
  } else if (region == openRegion) {
    const bool onPath = std::ranges::binary_search(history.pathTo(history.current()), state);
    item->setFont(0, scaled(view_->font(), 1, state == history.current()));
    item->setForeground(0, onPath ? theme().text : theme().muted);
    if (at.verdict) {
      item->setText(1, qs(toString(at.verdict->kind)));
      item->setIcon(1, iconOf(toneOf(*at.verdict)));
      item->setToolTip(1, plainTip(qs(at.verdict->reason)));
    }
  }

  if (!at.measurements.empty()) {
    item->setText(2, timeOf(at.measurements.back()));
    for (const int role : {Qt::FontRole, Qt::ForegroundRole, Qt::ToolTipRole})
      item->setData(2, role, {});
  } else if (const Measurement* stale = at.staleMeasurement()) {
    item->setText(2, (stale->verified ? duration(stale->transformed.median) : timeOf(*stale)) +
                         ", stale");
    item->setToolTip(2, plainTip("Before the source changed: " + timeOf(*stale)));
    showAsStale(item, 2, view_->font());
  }
}

/// Goes to the row's state, or says why it is stale.
void HistoryPane::visit(const QTreeWidgetItem* item) {
  const int state = stateOf(item), region = regionOf(item);
  const bool exists =
      state != noState && region == openRegion && !historyOf(region).at(state).stale();
  for (QAction* action : {edit_, delete_})
    action->setEnabled(exists && state != History::original);
  if (state == noState)
    desk_.stepper.explainStale(capitalised(item->text(0)) + " is stale",
                               "It is in force again when its region has that name again.");
  else if (historyOf(region).at(state).stale())
    desk_.stepper.explainStale(historyOf(region), state);
  else if (region != openRegion)
    desk_.stepper.explainStale("This region is no longer in the source",
                               "Its steps, timings and sizes come back with it.");
  else if (state == desk_.document.history().current())
    desk_.stepper.describeState();
  else
    desk_.document.goTo(state);
}

void HistoryPane::editStep() {
  if (edit_->isEnabled())
    view_->editItem(view_->currentItem(), 0);
}

void HistoryPane::deleteStep() {
  desk_.stepper.rewrite(desk_.document.history().current(), {});
}

} // namespace espalier::ui
