#include "core/engine/running.h"

#include "core/engine/captured_calls.h"
#include "core/export/staged_source.h"
#include "core/measure/bench.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// Has the bench call what a source export of the state holds.
void checkExport(Engine& engine, const Steps& steps, const RunSettings& settings, Bench& bench,
                 Measurement& result, const Cancel& cancel) {
  if (engine.region().source.cxx->staging.tables.empty()) {
    result.notes.emplace_back("Only the loops' translation into C was run, since they depend on a "
                              "variable that cannot be named in their place.");
    return;
  }
  const TransformedRegion region{engine.state({}, cancel), engine.state(steps, cancel), steps,
                                 targetFor(settings)};
  StagedFiles files;
  try {
    runLimited(cancel, engine.timeLimit(), [&] { files = stageSource(engine.input(), region); });
  } catch (const NotExportable& refusal) {
    result.notes.push_back(fmt::format("Espalier {}.", refusal.what()));
    return;
  }
  bench.checkExport(files, region.state, result);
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
    checkExport(engine, steps, settings, bench, result, cancel);
  return result;
}

Sizes proposeSizes(Engine& engine, const RunSettings& settings, const Cancel& cancel) {
  const State original = engine.state({}, cancel);
  return Bench(
             {engine.input(), original, original.program, settings, engine.timeLimit(), {}, cancel})
      .proposedSizes();
}

} // namespace espalier
