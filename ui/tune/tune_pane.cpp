#include "ui/tune/tune_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/tune/trial_chart.h"

#include <QCheckBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

namespace espalier::ui {
namespace {

QSpinBox* numberBox(const QString& name, const QString& tip, int least, int most, int value) {
  auto* box = new QSpinBox;
  box->setAccessibleName(name);
  box->setToolTip(tip);
  box->setRange(least, most);
  box->setValue(value);
  box->setButtonSymbols(QAbstractSpinBox::NoButtons);
  return box;
}

} // namespace

TunePane::TunePane(Desk& desk)
    : Pane("tune", "Tune"), desk_(desk),
      budget_(numberBox("Budget", "Seconds for the whole search", 1, 9999,
                        static_cast<int>(TuneSettings().budget))),
      seed_(numberBox("Seed", "Another seed tries other candidates", 0, 9999,
                      static_cast<int>(TuneSettings().seed))),
      reassociate_(new QCheckBox("Reassociate")), start_(new QPushButton),
      adopt_(new QPushButton("Adopt")), headline_(headingLabel({}, 1.3)),
      status_(plainLabel({}, true)), chart_(new TrialChart), note_(new EmptyNote(chart_)),
      recipe_(new QPlainTextEdit) {
  budget_->setSuffix(" s");
  seed_->setPrefix("seed ");
  reassociate_->setAccessibleName("Allow reassociation");
  reassociate_->setToolTip(
      "Allow floating-point sums to be reordered, which changes their rounding");
  start_->setAccessibleName("Start or stop tuning");
  adopt_->setAccessibleName("Adopt the recipe");
  adopt_->setToolTip("Take these steps into the history, from the state that was tuned");
  adopt_->setProperty("role", "primary");
  headline_->setObjectName("tuneHeadline");
  headline_->setMinimumWidth(40);
  status_->setObjectName("tuneStatus");
  recipe_->setAccessibleName("Recipe");
  recipe_->setReadOnly(true);
  recipe_->setTabChangesFocus(true);
  recipe_->setLineWrapMode(QPlainTextEdit::NoWrap);
  recipe_->setMinimumHeight(40);
  recipe_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  QBoxLayout* body = column({holding(row({budget_, seed_, reassociate_, nullptr, start_})),
                             holding(row({headline_, nullptr, adopt_})), status_, chart_, recipe_},
                            8, 4);
  body->setStretchFactor(chart_, 1);
  body->setStretchFactor(recipe_, 1);
  setBody(body);

  chart_->chosen = [this](int trial) { desk_.tuner.adoptTrial(trial); };
  connect(start_, &QPushButton::clicked, this, &TunePane::startOrStop);
  connect(adopt_, &QPushButton::clicked, this, [this] { desk_.tuner.adopt(); });
  connect(&desk.tuner, &Search::changed, this, &TunePane::invalidate);
  connect(&desk.document, &Document::stateChanged, this, &TunePane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void TunePane::startOrStop() {
  if (desk_.tuner.running())
    return desk_.tuner.stop();
  desk_.tuner.start({.budget = static_cast<double>(budget_->value()),
                     .seed = static_cast<unsigned>(seed_->value()),
                     .reassociate = reassociate_->isChecked()});
}

void TunePane::refresh() {
  const Tuner& tuner = desk_.tuner;
  widget()->setEnabled(desk_.document.region() && desk_.document.workspace().offersRepairs());
  for (QWidget* setting : std::initializer_list<QWidget*>{budget_, seed_, reassociate_})
    setting->setEnabled(!tuner.running());
  start_->setText(tuner.running() ? "Stop" : "Tune");
  start_->setIcon(icon(tuner.running() ? "stop" : "run", &Theme::accent));
  start_->setToolTip(tuner.running() ? "End the search, and verify its best so far"
                                     : "Search for steps that make this state faster");
  chart_->setTrials(tuner.trials(), tuner.budget());
  note_->say(tuner.trials().empty() && !tuner.running() && !tuner.result()
                 ? "Tune searches for steps that make this state faster, within the budget, and "
                   "verifies the winner. Sizes and settings are those of the Runtime pane."
                 : "");
  const bool won = tuner.result() && !tuner.result()->recipe.empty();
  if (const QString steps = won ? joined(tuner.result()->recipe, "\n") : QString();
      steps != recipe_->toPlainText())
    recipe_->setPlainText(steps);
  recipe_->setFont(codeFont());
  recipe_->setVisible(won);
  adopt_->setVisible(won);
  adopt_->setEnabled(!tuner.adopted());
  adopt_->setText(tuner.adopted() ? "Adopted" : "Adopt");
  showOutcome();
}

void TunePane::showOutcome() {
  const Tuner& tuner = desk_.tuner;
  const auto say = [this](const QColor& colour, const QString& headline, const QString& status) {
    headline_->setText(headline);
    setTextColour(headline_, colour);
    status_->setText(status);
  };
  double best = 1;
  for (const TuneTrial& trial : tuner.trials())
    best = std::max(best, trial.speedup);
  const QString soFar = counted(tuner.trials().size(), "trial") +
                        (best > 1 ? QString(", the best %1×").arg(best, 0, 'f', 1) : "");
  if (!tuner.problem().isEmpty())
    say(theme().bad, "It did not run", tuner.problem().left(400));
  else if (tuner.running())
    say(theme().text, soFar, (tuner.stopping() ? "Stopping: " : "") + tuner.activity() + "…");
  else if (!tuner.result())
    say(theme().muted, tuner.trials().empty() ? "Not tuned yet" : "Cancelled",
        tuner.trials().empty() ? "" : soFar + ". Click one to adopt it; none was verified.");
  else if (const TuneResult& result = *tuner.result(); result.recipe.empty())
    say(theme().text, "Nothing is faster", capitalised(qs(result.summary)));
  else
    say(result.measurement.verified ? theme().good : theme().bad,
        capitalised(speedupText(result.measurement)) +
            (result.measurement.verified ? ", verified" : ""),
        capitalised(qs(result.summary)));
}

} // namespace espalier::ui
