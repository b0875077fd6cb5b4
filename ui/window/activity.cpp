#include "ui/window/activity.h"

#include "ui/common/widgets.h"

#include <QProgressBar>

namespace espalier::ui {

Activity::Activity(Desk& desk) : desk_(desk), label_(plainLabel({}, true)), bar_(new QProgressBar) {
  label_->setWordWrap(false);
  bar_->setTextVisible(false);
  bar_->setFixedWidth(140);
  bar_->setAccessibleName("Progress");
  QToolButton* stop = toolButton("Cancel", "Stop the work in progress (Ctrl+.)");
  stop->setObjectName("cancel");
  setLayout(row({label_, bar_, stop}));
  hide();
  // Most work is over before it is worth a mention.
  patience_.setSingleShot(true);
  patience_.setInterval(300);

  connect(stop, &QToolButton::clicked, this, &Activity::cancel);
  connect(&patience_, &QTimer::timeout, this, &QWidget::show);
  connect(&desk.runner, &Runner::progressed, this, &Activity::showWork);
  connect(&desk.stepper, &Stepper::progressed, this, &Activity::showWork);
  connect(&desk.sweeper, &Search::changed, this, &Activity::showWork);
  connect(&desk.tuner, &Search::changed, this, &Activity::showWork);
  for (Lane* lane : desk.lanes.all())
    connect(lane, &Lane::busyChanged, this, &Activity::showWork);
}

void Activity::cancel() {
  for (Lane* lane : desk_.lanes.all())
    lane->interrupt();
}

void Activity::showWork() {
  Lanes& lanes = desk_.lanes;
  if (!lanes.busy()) {
    patience_.stop();
    return hide();
  }
  const Search& search =
      desk_.tuner.running() ? static_cast<const Search&>(desk_.tuner) : desk_.sweeper;
  const bool measuring = desk_.runner.running() || search.running();
  const QString planning = desk_.stepper.activity();
  label_->setText(search.running()          ? search.activity().left(80)
                  : measuring               ? desk_.runner.activity()
                  : !planning.isEmpty()     ? planning.left(80)
                  : lanes.files.busy()      ? "Working on the file"
                  : lanes.verdicts.busy()   ? "Checking dependences"
                  : lanes.views.busy()      ? "Generating code"
                  : desk_.stepper.refusal() ? "Looking for repairs"
                                            : "Working on a view");
  bar_->setRange(0, measuring ? 100 : 0);
  bar_->setValue(
      static_cast<int>(100 * (search.running() ? search.fraction() : desk_.runner.fraction())));
  if (isHidden() && !patience_.isActive())
    patience_.start();
}

} // namespace espalier::ui
