#include "ui/document/sweeper.h"

namespace espalier::ui {

void Sweeper::start(int from, const Steps& pattern) {
  begin(from, [this, pattern, settings = document().workspace().settings](
                  Engine& engine, const Steps& before, const Report& report, const Cancel& cancel) {
    const auto keeping = [this](const SweepResult& result) -> Lane::Reply {
      return [this, result] { result_ = result; };
    };
    return keeping(sweepSteps(
        engine, before, SweepPattern(pattern), settings,
        [&](const SweepResult& soFar, const std::string& activity, double fraction) {
          report(activity, fraction, keeping(soFar));
        },
        cancel));
  });
}

void Sweeper::adopt(std::size_t point) {
  const SweepPoint& chosen = result_.points.at(point);
  // Where the last step mends those before it, they are taken whatever their verdicts.
  const bool mended = chosen.outcome == SweepPoint::Outcome::Timed && !chosen.steps.empty();
  take(chosen.steps, mended ? Steps(chosen.steps.begin(), chosen.steps.end() - 1) : Steps());
}

} // namespace espalier::ui
