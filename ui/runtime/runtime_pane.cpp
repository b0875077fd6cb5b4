#include "ui/runtime/runtime_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/explanation_view.h"
#include "ui/runtime/plots.h"
#include "ui/runtime/run_settings.h"

#include <QComboBox>
#include <QPushButton>
#include <QStackedWidget>

namespace espalier::ui {

RuntimePane::RuntimePane(Desk& desk)
    : Pane("runtime", "Runtime"), desk_(desk), run_(new QPushButton), against_(new QComboBox),
      headline_(headingLabel({}, 1.5)), badge_(headingLabel({})), times_(plainLabel()),
      detail_(plainLabel({}, true)), explanation_(new ExplanationView(desk)),
      states_(new StatePlot(desk.document)), sweep_(new SweepPlot) {
  run_->setAccessibleName("Run or stop");
  headline_->setObjectName("speedup");
  headline_->setMinimumWidth(40);
  badge_->setObjectName("verified");
  times_->setObjectName("times");
  detail_->setObjectName("verification");
  for (QLabel* label : {times_, detail_})
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  against_->setAccessibleName("Plot");
  against_->addItems({"By state", "By size", "By threads"});
  against_->setToolTip("What to plot time against");
  QToolButton* settings =
      toolButton("Run settings", "Compiler, flags, threads, contents and extents",
                 icon("settings", &Theme::muted));
  settings->setCheckable(true);
  addTool(against_);
  addTool(settings);

  QBoxLayout* results = column({holding(row({headline_, nullptr, badge_})), times_, explanation_,
                                states_, sweep_, detail_, nullptr},
                               0, 5);
  results->setStretchFactor(sweep_, 100);
  results->setStretchFactor(explanation_, 100);
  auto* pages = new QStackedWidget;
  pages->addWidget(scrolling(holding(results)));
  pages->addWidget(scrolling(new RunSettingsForm(desk)));
  QBoxLayout* controls = row({new SizeFields(desk), nullptr, run_});
  controls->setAlignment(run_, Qt::AlignTop);
  QBoxLayout* body = column({holding(controls), pages}, 8, 6);
  body->setStretch(1, 1);
  setBody(body);

  connect(settings, &QToolButton::toggled, pages, &QStackedWidget::setCurrentIndex);
  connect(run_, &QPushButton::clicked, this, &RuntimePane::runOrStop);
  connect(against_, &QComboBox::currentIndexChanged, this, &RuntimePane::invalidate);
  connect(&desk.document, &Document::historyChanged, this, &RuntimePane::invalidate);
  connect(&desk.runner, &Runner::progressed, this, &RuntimePane::invalidate);
  connect(&desk.runner, &Runner::changed, this, [this, settings] {
    if (desk_.runner.running())
      settings->setChecked(false);
    invalidate();
  });
  followTheme(this, [this] { invalidate(); });
}

std::optional<Runner::Axis> RuntimePane::axis() const {
  if (against_->currentIndex() == 0)
    return std::nullopt;
  return static_cast<Runner::Axis>(against_->currentIndex() - 1);
}

void RuntimePane::runOrStop() {
  if (desk_.runner.running())
    desk_.runner.stop();
  else if (axis())
    desk_.runner.sweep(*axis());
  else
    desk_.runner.run();
}

void RuntimePane::refresh() {
  const Runner& runner = desk_.runner;
  const History& history = desk_.document.history();
  run_->setText(runner.running() ? "Stop" : axis() ? "Plot" : "Run");
  run_->setIcon(icon(runner.running() ? "stop" : "run", &Theme::accent));
  run_->setEnabled(desk_.document.region());
  if (runner.running())
    showMessage(Tone::Neutral, "Measuring…", runner.activity());
  else if (!runner.problem().isEmpty())
    showMessage(Tone::Bad, "It did not run", runner.problem().left(4000));
  else if (const Measurement* result = runner.measurement())
    showResult(*result);
  else if (const Measurement* stale = history.at(history.current()).staleMeasurement())
    showMessage(Tone::Neutral, "Not measured since the edit",
                "Before the source changed: " + timeOf(*stale) + ". Run (F5) times it again.");
  else
    showMessage(Tone::Neutral, "Not measured yet",
                "Run (F5) builds your code and this schedule, compares their results, times both, "
                "and finds where the time goes.");
  showPlot();
}

void RuntimePane::showMessage(Tone tone, const QString& headline, const QString& detail) {
  headline_->setText(headline);
  setTextColour(headline_, colourOf(tone));
  times_->setText(detail);
  times_->setToolTip({});
  badge_->clear();
  detail_->clear();
}

void RuntimePane::showResult(const Measurement& result) {
  if (!result.verified) {
    showMessage(Tone::Bad, "Not verified", capitalised(qs(result.verification)));
    detail_->setText(joined(result.notes, "\n"));
    return;
  }
  QString times = duration(result.original.median) + " → " + duration(result.transformed.median);
  if (result.transformed.gflops > 0)
    times += "  ·  " + QString::number(result.transformed.gflops, 'g', 3) + " GFLOP/s";
  const bool slower = result.speedupHigh < 1;
  times += QString("  ·  95%: %1–%2×")
               .arg(slower ? 1 / result.speedupHigh : result.speedupLow, 0, 'f', 2)
               .arg(slower ? 1 / result.speedupLow : result.speedupHigh, 0, 'f', 2);
  showMessage(Tone::Neutral, capitalised(speedupText(result)), times);
  setTextColour(headline_, !result.measurable() ? theme().text
                           : result.speedup > 1 ? theme().good
                                                : theme().caution);
  times_->setToolTip(plainTip("Original: " + timingText(result.original) +
                              "\nTransformed: " + timingText(result.transformed) +
                              "\nThe range is the 95% confidence interval of the speed-up."));
  badge_->setText("✓ Verified");
  setTextColour(badge_, theme().good);

  QStringList lines{capitalised(qs(result.verification))};
  for (const std::string& note : result.notes)
    lines << capitalised(qs(note));
  QStringList setting{sizesText(result.sizes), counted(result.threads, "thread")};
  setting.removeAll(QString());
  lines << setting.join("  ·  ") << qs(result.machine);
  detail_->setText(lines.join('\n'));
}

void RuntimePane::showPlot() {
  const bool settled = !axis() && !desk_.runner.running() && desk_.runner.problem().isEmpty();
  explanation_->setRun(settled ? desk_.runner.measurement() : nullptr);
  states_->refresh();
  states_->setVisible(!axis() && !states_->empty());
  const bool swept = axis() && !desk_.runner.swept(*axis()).points.empty();
  sweep_->setVisible(swept);
  if (swept)
    sweep_->setSweep(desk_.runner.swept(*axis()));
  if (axis() && desk_.runner.problem().isEmpty())
    detail_->setText(swept || desk_.runner.running() ? ""
                     : axis() == Runner::Axis::Size
                         ? "Plot times this state at six values of its largest size."
                         : "Plot times this state on more and more threads. Only loops marked by "
                           "the step “parallel” use them.");
  detail_->setHidden(detail_->text().isEmpty());
}

} // namespace espalier::ui
