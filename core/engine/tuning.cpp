#include "core/engine/tuning.h"

#include "core/engine/running.h"
#include "core/engine/wide_tuning.h"
#include "core/search/tuner/tuner.h"

namespace espalier {
namespace {

/// The search has run only the translation of C++.
void confirmExport(Engine& engine, const Steps& steps, RunSettings settings, TuneResult& result,
                   const Cancel& cancel) {
  settings.verifyOnly = true;
  settings.sizes = result.measurement.sizes;
  const Measurement checked =
      measureState(engine, followedBy(steps, result.recipe), settings, {}, cancel);
  if (checked.verified)
    return;
  result.measurement = checked;
  result.recipe.clear();
  result.summary += " Its export could not be verified, so there is no recipe.";
}

} // namespace

TuneResult tuneState(Engine& engine, const Steps& steps, const TuneSettings& settings,
                     const std::function<void(const TuneProgress&)>& progress, const Cancel& stop,
                     const Cancel& cancel) {
  if (!engine.region().hasAccesses)
    throw Error("cannot tune: that takes an input with reads and writes");
  if (engine.verdict(steps, cancel).refused())
    throw Error("cannot tune while the order is not known to be legal: undo or mend that first");
  const State original = engine.state({}, cancel);
  TuneResult result = needsSeveralSearches(engine, settings)
                          ? tuneWidely(engine, steps, settings, progress, stop, cancel)
                          : tuner::tune({engine.input(), original, engine.state(steps, cancel),
                                         settings, engine.timeLimit(), progress, stop, cancel});
  if (engine.region().source.cxx && !result.recipe.empty() && result.measurement.verified)
    confirmExport(engine, steps, settings.run, result, cancel);
  return result;
}

} // namespace espalier
