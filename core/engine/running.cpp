#include "core/engine/running.h"

#include "core/engine/captured_calls.h"
#include "core/measure/bench.h"

namespace espalier {

Measurement measureState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress, const Cancel& cancel) {
  if (hasSeveralCalls(engine, settings))
    return measureOnCalls(engine, steps, settings, progress, cancel);
  const Verdict verdict = engine.verdict(steps, cancel);
  const State state = engine.state(steps, cancel);
  Bench bench({engine.input(), engine.state({}, cancel), state.program, settings,
               engine.timeLimit(), progress, cancel});
  return bench.measure(state, verdict);
}

Sizes proposeSizes(Engine& engine, const RunSettings& settings, const Cancel& cancel) {
  const State original = engine.state({}, cancel);
  return Bench(
             {engine.input(), original, original.program, settings, engine.timeLimit(), {}, cancel})
      .proposedSizes();
}

} // namespace espalier
