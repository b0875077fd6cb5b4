#include "app/session.h"

#include "app/measuring.h"
#include "app/messages.h"
#include "core/engine/step_line.h"
#include "core/load/files.h"
#include "core/session/opening.h"
#include "core/steps/parameter_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

Workspace workspaceFor(const Options& options) {
  Workspace workspace = openAnyFile(options.file, options.function, options.region);
  reportLoaded(*workspace.input);
  if (!workspace.droppedFlags.empty())
    tell("{}: ignoring flags that a workspace may not set: {}\n", options.file.path,
         fmt::join(workspace.droppedFlags, " "));
  if (workspace.draft)
    tell("{}: using the last version of the source that loaded; the window shows a later edit\n",
         options.file.path);
  if (const History& history = workspace.history(); history.interrupted())
    tell("{}: going on from the state before `{}`; an edit of the source made the steps from there "
         "on stale or illegal, and they stay in the history\n",
         options.file.path, history.stepsTo(*history.interrupted()).at(history.steps().size()));
  for (const auto& [name, value] : options.sizes)
    workspace.settings.sizes[name] = value;
  if (options.threads > 0)
    workspace.settings.threads = options.threads;
  return workspace;
}

} // namespace

std::vector<std::pair<std::string, std::string>> stepsOf(const Options& options) {
  std::vector<std::pair<std::string, std::string>> steps;
  if (!options.recipe.empty()) {
    for (const RecipeLine& line : parseRecipeLines(readFile(options.recipe)))
      steps.emplace_back(line.step, fmt::format("{}:{}", options.recipe, line.line));
  }
  for (const std::string& line : options.steps) {
    const Steps own = splitSteps(line);
    if (own.empty())
      throw Error("-e needs a step; `espalier steps` lists them");
    for (const std::string& step : own)
      steps.emplace_back(step, "");
  }
  return steps;
}

std::string repairLines(const std::vector<Steps>& repairs) {
  std::string lines;
  for (const Steps& repair : repairs)
    lines += fmt::format("\n{} {}", lines.empty() ? "Try:" : "Or: ", fmt::join(repair, "; "));
  return lines;
}

Session::Session(const Options& options, const Settle& settle)
    : session_(workspaceFor(options), options.timeLimit) {
  const auto wanted = stepsOf(options);
  requireParameters(engine().region(), options.sizes, options.file.path);
  RunSettings settings = settle ? settle(workspace().settings) : workspace().settings;
  settings.sizes = inModelNames(settings.sizes, engine().region());
  session_.setSettings(settings);
  const Steps pending = session_.claimPending();
  if (!wanted.empty() || !pending.empty() || !steps().empty())
    engine().prepare();
  note({}, session_.rejudge(options.force), options.file.path);
  take(pending, options.file.path, options.force);
  for (const auto& [step, place] : wanted)
    take({step}, place, options.force);
}

void Session::take(const Steps& steps, const std::string& place, bool force) {
  if (refused_)
    return;
  if (!workspace().offersRepairs() && std::ranges::any_of(steps, isAutomatic))
    throw Error("this lesson offers no automatic steps");
  const StepRequest request{steps, force ? steps : Steps()};
  Attempt outcome;
  if (std::ranges::any_of(steps, isAutomatic))
    runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
      outcome = session_.judge(request, cancel, progress);
    });
  else
    outcome = session_.judge(request);
  note(session_.steps(), outcome, place);
  session_.take(outcome);
}

void Session::note(Steps before, const Attempt& outcome, const std::string& place) {
  for (const PlannedStep& plan : outcome.plans)
    plans_.emplace_back(plan).first += taken_.size();
  const auto list = [&](const StepResult& result) {
    taken_.push_back({result});
    if (result.verdict.kind == Verdict::Kind::Illegal && workspace().offersRepairs())
      taken_.back().repairs = engine().repairs(before, result.step);
  };
  for (const StepResult& result : outcome.taken) {
    list(result);
    before.push_back(result.step);
  }
  if (!outcome.stop)
    return;
  const Attempt::Stop& stop = *outcome.stop;
  refused_ = true;
  if (stop.verdict)
    return list({stop.step, *stop.verdict, stop.ms});
  const Input& input = engine().input();
  const int line = stop.line > 0 ? stop.line : engine().region().lines.first;
  const std::string inSource =
      line > 0 ? fmt::format("{}:{}", input.origin ? input.origin->path : input.path, line)
               : input.path;
  throw Error(fmt::format(
      "{}: {}.{}", place.empty() ? inSource : place, stop.whyNot,
      workspace().offersRepairs() ? repairLines(engine().repairs(before, stop.step)) : ""));
}

} // namespace espalier::app
