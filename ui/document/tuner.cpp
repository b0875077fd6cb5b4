#include "ui/document/tuner.h"

#include "core/engine/tuning.h"

namespace espalier::ui {

Tuner::Tuner(Lanes& lanes, Document& document, Stepper& stepper, Runner& runner)
    : Search("the tuner", lanes, document, stepper, runner) {
  connect(&document, &Document::stateChanged, this, [this, &document] {
    if (adopted() && !std::exchange(timingKept_, true))
      document.addMeasurement(document.history().current(), result_->measurement);
  });
}

void Tuner::start(TuneSettings settings) {
  settings.run = document().workspace().settings;
  stop_ = {};
  budget_ = settings.budget;
  begin(document().history().current(),
        [this, settings, stop = stop_](Engine& engine, const Steps& before, const Report& report,
                                       const Cancel& cancel) -> Lane::Reply {
          const auto progress = [&](const TuneProgress& now) {
            report(now.activity, now.fraction, [this, trials = now.trials] { trials_ = trials; });
          };
          return [this, result = tuneState(engine, before, settings, progress, stop, cancel)] {
            result_ = result;
            trials_ = result.trials;
          };
        });
}

void Tuner::stop() {
  stop_.request();
  Q_EMIT changed();
}

void Tuner::adopt() {
  if (result_)
    take(result_->recipe);
}

bool Tuner::adopted() const {
  return result_ && !result_->recipe.empty() &&
         document().steps() == concatenated(before(), result_->recipe);
}

void Tuner::forget() {
  trials_.clear();
  result_.reset();
  timingKept_ = false;
}

} // namespace espalier::ui
