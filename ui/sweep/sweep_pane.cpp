#include "ui/sweep/sweep_pane.h"

#include "core/steps/call.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/sweep/sweep_chart.h"

#include <QComboBox>
#include <QPushButton>

namespace espalier::ui {
namespace {

/// The point whose steps lead to the current state, or -1.
int currentPoint(const Desk& desk) {
  const std::vector<SweepPoint>& points = desk.sweeper.result().points;
  const Steps before = desk.sweeper.before(), now = desk.document.steps();
  const auto found = std::ranges::find_if(
      points, [&](const SweepPoint& point) { return concatenated(before, point.steps) == now; });
  return found == points.end() ? -1 : static_cast<int>(found - points.begin());
}

QString summaryOf(const SweepResult& sweep) {
  if (const SweepPoint* best = sweep.best())
    return "★ " + duration(best->seconds) + ", from " + duration(sweep.baseline) +
           " without these steps" + (sweep.sizes.empty() ? "" : ", at " + sizesText(sweep.sizes)) +
           ". Click a point to adopt it.";
  for (const SweepPoint& point : sweep.points)
    if (!point.reason.empty())
      return "No point was timed. " + capitalised(qs(point.reason)).left(300);
  return sweep.points.empty() ? "" : "No point was timed.";
}

} // namespace

SweepPane::SweepPane(Desk& desk)
    : Pane("sweep", "Sweep"), desk_(desk), step_(new QComboBox),
      pattern_(lineEdit("Step with ranges", "tile i 8..128*2 8..128*2")), start_(new QPushButton),
      chart_(new SweepChart), note_(new EmptyNote(chart_)), status_(plainLabel({}, true)) {
  step_->setAccessibleName("Step to sweep");
  step_->setToolTip("The step whose numbers vary; the steps after it are replayed at each point");
  step_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  pattern_->setToolTip("One or two ranges in place of numbers: 1..4, 8..64+8, 8..256*2, 16,24,48");
  start_->setAccessibleName("Start or stop the sweep");
  status_->setObjectName("sweepStatus");
  QBoxLayout* controls = row({step_, start_});
  controls->setStretch(0, 1);
  setBody(column({holding(controls), pattern_, chart_, status_}, 8, 5));

  chart_->chosen = [this](int point) { desk_.sweeper.adopt(point); };
  connect(step_, &QComboBox::activated, this, &SweepPane::proposeRanges);
  connect(pattern_, &QLineEdit::returnPressed, this, &SweepPane::start);
  connect(start_, &QPushButton::clicked, this,
          [this] { desk_.sweeper.running() ? desk_.sweeper.cancel() : start(); });
  connect(&desk.sweeper, &Search::changed, this, &SweepPane::invalidate);
  connect(&desk.document, &Document::subjectChanged, this, [this] { offered_.reset(); });
  connect(&desk.document, &Document::stateChanged, this, &SweepPane::invalidate);
  connect(&desk.selection, &Selection::changed, this, &SweepPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void SweepPane::refresh() {
  widget()->setEnabled(desk_.document.region());
  pattern_->setFont(codeFont());
  if (offered_ != desk_.document.steps())
    offerSteps();
  else if (step_->currentData() == -1 && !pattern_->isModified())
    proposeRanges();
  showSweep();
}

void SweepPane::offerSteps() {
  offered_ = desk_.document.steps();
  step_->clear();
  for (int at = 0; at < std::ssize(*offered_); ++at)
    if (!withRanges(offered_->at(at)).empty())
      step_->addItem(QString("Step %1: ").arg(at + 1) + briefSteps({offered_->at(at)}), at);
  const int last = std::max(step_->count() - 1, 0);
  step_->addItem("A new step", -1);
  // At a point of the sweep, the ranges stay those that the chart shows.
  const int swept = step_->findData(static_cast<int>(desk_.sweeper.before().size()));
  const bool adopted =
      currentPoint(desk_) >= 0 && swept >= 0 && parseSteps(pattern_->text()).size() == 1;
  step_->setCurrentIndex(adopted ? swept : last);
  if (!adopted)
    proposeRanges();
}

void SweepPane::proposeRanges() {
  const std::vector<TreeRow>& rows = desk_.selection.rows();
  std::string step;
  if (const int at = step_->currentData().toInt(); at >= 0 && offered_)
    step = offered_->at(at);
  else if (!rows.empty() && rows.front().kind == TreeRow::Kind::Loop)
    step = toString(rows.front().tileable > 1 ? makeCall("tile", {rows.front().target, 32L, 32L})
                                              : makeCall("tile", {rows.front().target, 32L}));
  pattern_->setText(qs(withRanges(step)));
}

void SweepPane::start() {
  // Input can come before the refresh of a pane that was out of view.
  if (offered_ != desk_.document.steps())
    offerSteps();
  const History& history = desk_.document.history();
  const int at = step_->currentData().toInt();
  const Steps pattern = parseSteps(pattern_->text());
  pattern_->setModified(true);
  if (at < 0)
    return desk_.sweeper.start(history.current(), pattern);
  const Replay replay = history.rewrite(history.pathTo(history.current()).at(at + 1), pattern);
  desk_.sweeper.start(replay.from, replay.steps);
}

void SweepPane::showSweep() {
  const Sweeper& sweeper = desk_.sweeper;
  start_->setText(sweeper.running() ? "Stop" : "Sweep");
  start_->setIcon(icon(sweeper.running() ? "stop" : "run", &Theme::accent));
  chart_->setSweep(sweeper.result(), currentPoint(desk_));
  note_->say(sweeper.result().points.empty() && !sweeper.running()
                 ? "Sweep times a step at each value of its ranges: one range gives a curve, and "
                   "two a heat map. Sizes and settings are those of the Runtime pane."
                 : "");
  const bool failed = !sweeper.problem().isEmpty();
  status_->setText(failed              ? sweeper.problem().left(400)
                   : sweeper.running() ? sweeper.activity() + "…\n"
                                       : summaryOf(sweeper.result()));
  setTextColour(status_, failed ? theme().bad : theme().muted);
}

} // namespace espalier::ui
