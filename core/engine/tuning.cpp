#include "core/engine/tuning.h"

#include "core/engine/wide_tuning.h"
#include "core/search/tuner/tuner.h"

namespace espalier {

TuneResult tuneState(Engine& engine, const Steps& steps, const TuneSettings& settings,
                     const std::function<void(const TuneProgress&)>& progress, const Cancel& stop,
                     const Cancel& cancel) {
  if (!engine.region().hasAccesses)
    throw Error("cannot tune: that takes an input with reads and writes");
  if (engine.verdict(steps, cancel).refused())
    throw Error("cannot tune while the order is not known to be legal: undo or mend that first");
  if (needsSeveralSearches(engine, settings))
    return tuneWidely(engine, steps, settings, progress, stop, cancel);
  const State original = engine.state({}, cancel);
  return tuner::tune({engine.input(), original, engine.state(steps, cancel), settings,
                      engine.timeLimit(), progress, stop, cancel});
}

} // namespace espalier
