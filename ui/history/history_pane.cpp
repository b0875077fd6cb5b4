#include "ui/history/history_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/history/plan_rows.h"

#include <QAction>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidgetItemIterator>

#include <ranges>

namespace espalier::ui {
namespace {

constexpr int stateRole = Qt::UserRole, regionRole = Qt::UserRole + 1;
/// The rows of a plan and of its stages have its last state, and a stage has its position too.
constexpr int planRole = Qt::UserRole + 2, stageRole = Qt::UserRole + 3;
constexpr int openRegion = -1;
constexpr int noState = -1; ///< Of a row of stale sizes.

int stateOf(const QTreeWidgetItem* item) {
  return item->data(0, stateRole).toInt();
}

int regionOf(const QTreeWidgetItem* item) {
  return item->data(0, regionRole).toInt();
}

bool isGroup(const QTreeWidgetItem* item) {
  return item->data(0, planRole).isValid();
}

/// A number for each state, which changes if its row must be made anew.
std::vector<int> shapeOf(const History& history) {
  std::vector<int> shape;
  for (const HistoryState& state : history.states())
    shape.push_back(state.plan && !state.stale() ? static_cast<int>(state.plan->stages.size()) : 0);
  return shape;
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
      delete_(new QAction("Delete", this)), timeStages_(new QPushButton("Time each stage")) {
  view_->setRootIsDecorated(false);
  view_->setUniformRowHeights(false);
  view_->setExpandsOnDoubleClick(false);
  view_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  view_->setItemDelegate(new StageDelegate(view_));
  watchEvents(view_->viewport(), [this](QEvent* event) {
    // The reasons wrap, so their rows' heights follow the width.
    if (const auto* resize = static_cast<QResizeEvent*>(event);
        event->type() == QEvent::Resize && resize->size().width() != resize->oldSize().width())
      QTimer::singleShot(0, view_, &QTreeView::doItemsLayout);
    return false;
  });
  view_->setAllColumnsShowFocus(true);
  view_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  view_->setContextMenuPolicy(Qt::ActionsContextMenu);
  view_->header()->setStretchLastSection(false);
  view_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  edit_->setShortcut(Qt::Key_F2);
  edit_->setToolTip("Change this step, and replay the later ones on a new branch (F2)");
  delete_->setShortcut(QKeySequence::Delete);
  delete_->setToolTip(
      "Leave this step, stage or plan out, and replay the later ones on a new branch (Del)");
  for (QAction* action : {edit_, delete_}) {
    action->setShortcutContext(Qt::WidgetShortcut);
    view_->addAction(action);
    QToolButton* button = toolButton(action->text() + " step", {});
    button->setDefaultAction(action);
    addTool(button);
  }
  timeStages_->setAccessibleName(timeStages_->text());
  timeStages_->setToolTip("Time the code after each stage of the plan");
  setBody(column({view_, timeStages_}));

  connect(timeStages_, &QPushButton::clicked, this, [this] {
    const History& history = desk_.document.history();
    desk_.runner.timeStages(*history.planAround(history.current()));
  });
  connect(&desk.runner, &Runner::changed, this,
          [this] { timeStages_->setEnabled(!desk_.runner.running()); });
  connect(edit_, &QAction::triggered, this, &HistoryPane::editStep);
  connect(delete_, &QAction::triggered, this, &HistoryPane::deleteStep);
  connect(view_, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* item) {
    if (isGroup(item))
      item->setExpanded(!item->isExpanded());
    else
      editStep();
  });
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
    shape_.clear();
  });
  connect(&desk.document, &Document::historyChanged, this, &HistoryPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void HistoryPane::refresh() {
  const History& history = desk_.document.history();
  const QSignalBlocker blocker(view_);
  if (std::exchange(shape_, shapeOf(history)) != shape_)
    rebuild();
  for (QTreeWidgetItemIterator item(view_); *item; ++item)
    isGroup(*item) ? describePlanRow(*item) : describe(*item);
  view_->doItemsLayout();
  showCurrent();
  timeStages_->setVisible(history.planAround(history.current()).has_value());
}

/// A group stands for its last state, so reaching that opens no group.
void HistoryPane::showCurrent() {
  const int current = desk_.document.history().current();
  QTreeWidgetItem* item = view_->currentItem();
  if (!item || stateOf(item) != current || regionOf(item) != openRegion) {
    item = items_.at(current);
    while (item->parent() && isGroup(item->parent()) && stateOf(item->parent()) == current)
      item = item->parent();
    view_->setCurrentItem(item);
  }
  edit_->setEnabled(current != History::original && !isGroup(item));
  delete_->setEnabled(current != History::original);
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
  for (QTreeWidgetItemIterator item(view_); *item; ++item) {
    const bool stage = (*item)->data(0, stageRole).isValid();
    const auto branches = [&](int at) { return (*item)->child(at)->childCount() > 0; };
    (*item)->setExpanded(!stage ||
                         std::ranges::any_of(std::views::iota(0, (*item)->childCount()), branches));
    (*item)->setFirstColumnSpanned(stage);
  }
}

void HistoryPane::addBranch(QTreeWidgetItem* parent, int region, int state) {
  for (bool first = state != History::original;; first = false) {
    const std::optional<int> last = planFrom(region, state);
    QTreeWidgetItem* item = last ? addPlan(parent, state, *last) : addState(parent, region, state);
    item->setIcon(0, icon(first ? "branch" : "state", &Theme::muted));
    state = last.value_or(state);
    addSideBranches(item, region, state);
    if (historyOf(region).at(state).children.empty())
      return;
    state = historyOf(region).at(state).children.back();
  }
}

QTreeWidgetItem* HistoryPane::addState(QTreeWidgetItem* parent, int region, int state) {
  auto* item = new QTreeWidgetItem(parent);
  item->setData(0, stateRole, state);
  item->setData(0, regionRole, region);
  item->setFlags(item->flags().setFlag(Qt::ItemIsEditable, !historyOf(region).at(state).stale()));
  if (region == openRegion)
    items_[state] = item;
  return item;
}

void HistoryPane::addSideBranches(QTreeWidgetItem* parent, int region, int state) {
  const std::vector<int>& children = historyOf(region).at(state).children;
  for (const int child : children)
    if (child != children.back())
      addBranch(parent, region, child);
}

std::optional<int> HistoryPane::planFrom(int region, int first) const {
  const History& history = historyOf(region);
  std::optional<int> found;
  for (int last = first; region == openRegion && last < history.size(); ++last) {
    const HistoryState& end = history.at(last);
    if (!end.plan || end.stale())
      continue;
    const std::vector<int> path = history.pathTo(last);
    if (path[path.size() - end.plan->steps()] == first)
      found = last;
  }
  return found;
}

QTreeWidgetItem* HistoryPane::addPlan(QTreeWidgetItem* parent, int first, int last) {
  const History& history = desk_.document.history();
  const auto addGroup = [&](QTreeWidgetItem* under, int state) {
    auto* item = new QTreeWidgetItem(under);
    item->setData(0, stateRole, state);
    item->setData(0, regionRole, openRegion);
    item->setData(0, planRole, last);
    return item;
  };
  const std::vector<int> path = history.pathTo(last);
  auto state = std::ranges::find(path, first);
  QTreeWidgetItem* group = addGroup(parent, last);
  for (int position = 0; const PlanStage& stage : history.at(last).plan->stages) {
    QTreeWidgetItem* heading = addGroup(group, state[stage.steps - 1]);
    heading->setData(0, stageRole, position++);
    for (int step = 0; step < stage.steps; ++step, ++state) {
      QTreeWidgetItem* item = addState(heading, openRegion, *state);
      for (const int child : history.at(*state).children)
        if (*state != last && child != state[1])
          addBranch(item, openRegion, child);
    }
  }
  return group;
}

void HistoryPane::describePlanRow(QTreeWidgetItem* item) {
  const History& history = desk_.document.history();
  const NamedPlan& plan = *history.at(item->data(0, planRole).toInt()).plan;
  describe(item);
  if (const QVariant stage = item->data(0, stageRole); stage.isValid())
    return describeStage(item, plan, stage.toInt());
  item->setText(0, qs(plan.name) + ", " + counted(plan.steps(), "step"));
  item->setToolTip(0, plainTip(plan.notes.empty() ? qs(plan.name) : joined(plan.notes, "\n")));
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
  delete_->setEnabled(exists && state != History::original);
  edit_->setEnabled(delete_->isEnabled() && !isGroup(item));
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
  const History& history = desk_.document.history();
  const QTreeWidgetItem* item = view_->currentItem();
  if (!item || !isGroup(item))
    return desk_.stepper.rewrite(history.current(), {});
  const NamedPlan& plan = *history.at(item->data(0, planRole).toInt()).plan;
  const QVariant stage = item->data(0, stageRole);
  const std::vector<int> path = history.pathTo(stateOf(item));
  const int steps = stage.isValid() ? plan.stages.at(stage.toInt()).steps : plan.steps();
  Steps later, forced;
  for (int state = history.at(stateOf(item)).redo; state >= 0 && !history.at(state).stale();
       state = history.at(state).redo) {
    later.push_back(history.at(state).step);
    if (history.at(state).refused())
      forced.push_back(later.back());
  }
  desk_.stepper.takeFrom(path.at(path.size() - 1 - steps), later, forced);
}

} // namespace espalier::ui
