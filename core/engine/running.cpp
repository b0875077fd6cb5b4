#include "core/engine/running.h"

#include "core/engine/captured_calls.h"
#include "core/export/source.h"
#include "core/measure/bench.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// Has the bench compile what a source export of the state holds, and returns a note.
std::string checkExport(Engine& engine, const Steps& steps, const RunSettings& settings,
                        const Bench& bench, const Cancel& cancel) {
  const TransformedRegion region{engine.state({}, cancel), engine.state(steps, cancel), steps,
                                 targetFor(settings)};
  std::string exported;
  try {
    runLimited(cancel, engine.timeLimit(),
               [&] { exported = exportSource(engine.input(), {region}); });
  } catch (const NotExportable& refusal) {
    return fmt::format("Espalier {}.", refusal.what());
  }
  return bench.compileExport(exported);
}

} // namespace

Measurement measureState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress, const Cancel& cancel,
                         const Inspection& inspect) {
  if (hasSeveralCalls(engine, settings))
    return measureOnCalls(engine, steps, settings, progress, cancel);
  const Verdict verdict = engine.verdict(steps, cancel);
  const State state = engine.state(steps, cancel);
  Bench bench({engine.input(), engine.state({}, cancel), state.program, settings,
               engine.timeLimit(), progress, cancel});
  Measurement result = bench.measure(state, verdict);
  if (inspect && result.transformed.runs > 0)
    inspect(bench, result);
  if (result.verified && engine.region().source.cxx)
    result.notes.push_back(checkExport(engine, steps, settings, bench, cancel));
  return result;
}

Sizes proposeSizes(Engine& engine, const RunSettings& settings, const Cancel& cancel) {
  const State original = engine.state({}, cancel);
  return Bench(
             {engine.input(), original, original.program, settings, engine.timeLimit(), {}, cancel})
      .proposedSizes();
}

} // namespace espalier
