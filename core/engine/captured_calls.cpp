#include "core/engine/captured_calls.h"

#include "core/engine/running.h"
#include "core/measure/capture.h"
#include "core/measure/workload.h"

#include <fmt/format.h>

namespace espalier {
namespace {

void addWeighted(Timing& sum, const Timing& part, double weight) {
  const double flops = sum.gflops * sum.median + weight * part.gflops * part.median;
  sum.median += weight * part.median;
  sum.low += weight * part.low;
  sum.high += weight * part.high;
  sum.runs += part.runs;
  sum.gflops = flops / sum.median;
}

} // namespace

bool hasSeveralCalls(const Engine& engine, const RunSettings& settings) {
  return settingsOfCalls(settings, engine.region()).size() > 1;
}

Measurement measureOnCalls(Engine& engine, const Steps& steps, const RunSettings& settings,
                           const Progress& progress, const Cancel& cancel) {
  const std::vector<CapturedCall>& calls = settings.capture->calls;
  const auto count = static_cast<double>(calls.size());
  std::vector<Measurement> parts;
  for (RunSettings one : settingsOfCalls(settings, engine.region())) {
    one.seconds /= count;
    const Progress report = [&](const std::string& activity, double fraction) {
      if (progress)
        progress(activity, (static_cast<double>(parts.size()) + fraction) / count);
    };
    // An export leaves the calls that its assumptions rule out to the original loops.
    const bool covered =
        !fixedAt(engine.state(steps, cancel).program->context, one.sizes).is_empty();
    parts.push_back(measureState(engine, covered ? steps : Steps(), one, report, cancel));
    if (!parts.back().verified)
      return parts.back();
  }

  Measurement result = parts.front();
  result.verification += fmt::format(
      " So do the results of the other {} captured.",
      calls.size() == 2 ? "call that was" : fmt::format("{} calls that were", count - 1));
  if (settings.verifyOnly)
    return result;
  double weights = 0;
  for (const CapturedCall& call : calls)
    weights += call.weight;
  result.original = result.transformed = {};
  // The interval holds if all the calls are at the same end of their own.
  double slowest = 0;
  double fastest = 0;
  for (std::size_t at = 0; const Measurement& part : parts) {
    const CapturedCall& call = calls[at++];
    const double weight = call.weight / weights;
    addWeighted(result.original, part.original, weight);
    addWeighted(result.transformed, part.transformed, weight);
    slowest += weight * part.original.median / part.speedupLow;
    fastest += weight * part.original.median / part.speedupHigh;
    result.notes.push_back(fmt::format("{} of the program's {} calls had {}: {} before, {}.",
                                       call.count, settings.capture->total, toString(call.sizes),
                                       formatSeconds(part.original.median), describeSpeedup(part)));
  }
  result.notes.emplace_back("The times are those of a mean call.");
  result.speedup = result.original.median / result.transformed.median;
  result.speedupLow = result.original.median / slowest;
  result.speedupHigh = result.original.median / fastest;
  return result;
}

} // namespace espalier
