#include "core/session/session.h"

#include "core/engine/running.h"

namespace espalier {

Session::Session(Workspace workspace, double timeLimit)
    : workspace_(std::move(workspace)),
      engine_(std::make_unique<Engine>(workspace_.input, workspace_.region, timeLimit)) {}

Attempt Session::judge(const StepRequest& request, const Cancel& cancel, const Progress& progress) {
  return attempt(*engine_, steps(), request, workspace_.settings, cancel, progress);
}

void Session::take(const Attempt& outcome) {
  if (outcome.taken.empty())
    return;
  workspace_.stopAwaiting();
  record(workspace_.history(), history().current(), outcome);
}

Attempt Session::rejudge(bool force, const Cancel& cancel) {
  const Steps saved = steps();
  Attempt outcome = attempt(*engine_, {}, {saved, saved}, workspace_.settings, cancel);
  if (!force && !outcome.stop && !outcome.taken.empty() && outcome.taken.back().verdict.refused()) {
    const StepResult last = outcome.taken.back();
    outcome.taken.pop_back();
    outcome.stop = {.step = last.step, .verdict = last.verdict, .ms = last.ms};
  }
  record(workspace_.history(), History::original, outcome);
  return outcome;
}

Steps Session::claimPending() {
  const Replay pending = std::exchange(workspace_.pending, {});
  if (!pending.steps.empty())
    goTo(pending.from);
  return pending.steps;
}

Measurement Session::measure(const RunSettings& settings, const Progress& progress,
                             const Cancel& cancel) {
  const Measurement result = measureState(*engine_, steps(), settings, progress, cancel);
  if (!settings.verifyOnly)
    workspace_.history().addMeasurement(history().current(), result);
  return result;
}

Reloaded::Change Session::reload(const std::optional<std::string>& text, const Progress& progress,
                                 const Cancel& cancel) {
  const Input& input = *workspace_.input;
  const double timeLimit = engine_->timeLimit();
  LoadRequest request{.path = input.path,
                      .text = text,
                      .flags = input.flags,
                      .viaIr = input.viaIr,
                      .before = workspace_.input};
  if (text && workspace_.standsAlone)
    request.stored = workspace_.input;
  Reloaded reloaded = followEdit(workspace_, load(request, cancel), timeLimit, progress, cancel);
  reloaded.workspace.standsAlone = request.stored != nullptr;
  *this = Session(std::move(reloaded.workspace), timeLimit);
  return reloaded.change;
}

} // namespace espalier
