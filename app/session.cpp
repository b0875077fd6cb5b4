#include "app/session.h"

#include "core/engine/step_line.h"
#include "core/session/opening.h"

#include <QFile>
#include <QThread>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

Workspace workspaceFor(const Options& options) {
  Workspace workspace = openAnyFile(options.file, options.function, options.region);
  if (!workspace.droppedFlags.empty())
    fmt::print(stderr, "{}: ignoring flags that a workspace may not set: {}\n", options.file.path,
               fmt::join(workspace.droppedFlags, " "));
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
    QFile file(QString::fromStdString(options.recipe));
    if (!file.open(QIODevice::ReadOnly))
      throw Error(fmt::format("{}: cannot open the recipe: {}", options.recipe,
                              file.errorString().toStdString()));
    for (const RecipeLine& line : parseRecipeLines(file.readAll().toStdString()))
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

Session::Session(const Options& options) : workspace_(workspaceFor(options)) {
  const auto wanted = stepsOf(options);
  const Steps saved = workspace().history().steps();
  engine_ = std::make_unique<Engine>(workspace_.input, workspace_.region, options.timeLimit);
  requireParameters(engine_->region(), options.sizes, options.file.path);
  if (!wanted.empty() || !saved.empty())
    engine_->prepare();
  // The user went past the earlier ones already; the last verdict judges them all.
  for (const std::string& step : saved)
    if (!take(step, options.file.path, options.force || &step != &saved.back()))
      return;
  for (const auto& [step, place] : wanted)
    if (!take(step, place, options.force))
      break;
}

void Session::extend(const Steps& steps) {
  for (const std::string& step : steps)
    if (!take(step, "", false))
      return;
}

void Session::refuse(const std::string& step, const std::string& place,
                     const NotApplicable& refusal) {
  const Input& input = engine_->input();
  const int line = refusal.line() > 0 ? refusal.line() : engine_->region().lines.first;
  const std::string inSource =
      line > 0 ? fmt::format("{}:{}", input.origin ? input.origin->path : input.path, line)
               : input.path;
  throw Error(fmt::format("{}: {}.{}", place.empty() ? inSource : place, refusal.what(),
                          repairLines(engine_->repairs(steps_, step))));
}

bool Session::takeAutomatic(const std::string& step, const std::string& place, bool force) {
  const int threads = workspace_.settings.threads;
  Plan plan;
  try {
    plan = engine_->plan(steps_, step, threads > 0 ? threads : QThread::idealThreadCount());
  } catch (const NotApplicable& refusal) {
    refuse(step, place, refusal);
  }
  plans_.push_back({plan, step, taken_.size()});
  return std::ranges::all_of(plan.steps,
                             [&](const std::string& plain) { return take(plain, place, force); });
}

bool Session::take(const std::string& step, const std::string& place, bool force) {
  if (isAutomatic(step))
    return takeAutomatic(step, place, force);
  try {
    taken_.push_back({engine_->apply(steps_, step)});
  } catch (const NotApplicable& refusal) {
    refuse(step, place, refusal);
  }
  Taken& last = taken_.back();
  if (last.verdict.kind == Verdict::Kind::Illegal)
    last.repairs = engine_->repairs(steps_, last.step);
  if (last.verdict.refused() && !force)
    return false;
  steps_.push_back(last.step);
  return true;
}

} // namespace espalier::app
