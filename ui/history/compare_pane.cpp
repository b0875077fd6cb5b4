#include "ui/history/compare_pane.h"

#include "ui/code/code_view.h"
#include "ui/code/difference.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/tree/schedule_view.h"

#include <QComboBox>
#include <QSplitter>

namespace espalier::ui {

ComparePane::ComparePane(Desk& desk)
    : Pane("compare", "Compare"), desk_(desk), left_{Job(desk.lanes.views)},
      right_{Job(desk.lanes.views)} {
  auto* sides = new QSplitter;
  sides->setHandleWidth(1);
  sides->addWidget(build(left_, "Left"));
  sides->addWidget(build(right_, "Right"));
  setBody(column({sides}));
  connect(&desk.document, &Document::subjectChanged, left_.state, &QComboBox::clear);
  connect(&desk.document, &Document::stateChanged, right_.state, &QComboBox::clear);
  connect(&desk.document, &Document::historyChanged, this, &ComparePane::invalidate);
}

QWidget* ComparePane::build(Side& side, const QString& name) {
  side.state = new QComboBox;
  side.state->setAccessibleName(name + " state");
  side.state->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  side.time = plainLabel();
  side.time->setWordWrap(false);
  side.tree = new ScheduleView(name + " tree");
  side.tree->setSelectionMode(QAbstractItemView::NoSelection);
  side.code = new CodeView(name + " code");
  connect(side.state, &QComboBox::activated, this, [this, &side] { showSide(side); });

  auto* views = new QSplitter(Qt::Vertical);
  views->setHandleWidth(1);
  views->addWidget(side.tree);
  views->addWidget(side.code);
  QBoxLayout* head = row({side.state, side.time}, 4);
  head->setStretch(0, 1);
  QBoxLayout* layout = column({holding(head), views});
  layout->setStretch(1, 1);
  return holding(layout);
}

void ComparePane::refresh() {
  const History& history = desk_.document.history();
  for (Side* side : {&left_, &right_}) {
    const QVariant chosen = side->state->currentData();
    side->state->clear();
    for (int state = 0; state < history.size(); ++state)
      if (!history.at(state).stale())
        side->state->addItem(
            state == History::original ? "original" : briefSteps(history.stepsTo(state)), state);
    const int usual = side == &left_ ? History::original : history.current();
    side->state->setCurrentIndex(side->state->findData(chosen.isValid() ? chosen.toInt() : usual));
    showSide(*side);
  }
}

void ComparePane::showSide(Side& side) {
  const History& history = desk_.document.history();
  const int state = side.state->currentData().toInt();
  const std::vector<Measurement>& timings = history.at(state).measurements;
  QString time = timings.empty() ? QString() : timeOf(timings.back());
  // Every run times the original too.
  if (const Measurement* last = desk_.runner.measurement();
      time.isEmpty() && state == 0 && last && last->verified)
    time = duration(last->original.median);
  side.time->setText(time.isEmpty() ? "not measured" : time);
  const auto show = [this, &side](const TreeView& tree, const QString& code) {
    side.tree->setTree(std::make_shared<TreeView>(tree), false);
    side.code->setCode(code.trimmed());
    markDifferences();
  };
  side.job.ask(
      [steps = history.stepsTo(state), settings = desk_.document.settings()](Engine& engine,
                                                                             const Cancel& cancel) {
        return std::pair(engine.tree(steps, cancel), engine.code(steps, cancel, settings).text());
      },
      [show](const std::pair<TreeView, std::string>& views) {
        show(views.first, qs(views.second));
      },
      [show](const QString& problem) { show({}, problem); });
}

void ComparePane::markDifferences() {
  std::set<int> dropped, added;
  int left = 0, right = 0;
  for (const DifferenceLine& line :
       difference(left_.code->toPlainText().split('\n'), right_.code->toPlainText().split('\n'))) {
    if (line.change == DifferenceLine::Change::Dropped)
      dropped.insert(left);
    else if (line.change == DifferenceLine::Change::Added)
      added.insert(right);
    left += line.change != DifferenceLine::Change::Added;
    right += line.change != DifferenceLine::Change::Dropped;
  }
  left_.code->setMarkedLines(dropped);
  right_.code->setMarkedLines(added);
}

} // namespace espalier::ui
