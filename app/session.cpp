#include "app/session.h"

#include <QFile>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

void requireParameters(const RegionDescription& region, const Sizes& sizes,
                       const std::string& path) {
  std::vector<std::string> names;
  for (const Parameter& parameter : region.parameters)
    names.push_back(parameter.name);
  for (const Variable& variable : region.variables)
    if (variable.kind == Variable::Kind::Value && std::ranges::count(names, variable.name) == 0)
      names.push_back(variable.name);
  for (const auto& [name, value] : sizes)
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("{}: --param {}: there is no such parameter. {}", path, name,
                              names.empty()
                                  ? "The region has none"
                                  : fmt::format("There are: {}", fmt::join(names, ", "))));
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
  for (const std::string& step : options.steps)
    steps.emplace_back(step, "");
  return steps;
}

std::string repairLines(const std::vector<Steps>& repairs) {
  std::string lines;
  for (const Steps& repair : repairs)
    lines += fmt::format("\n{} {}", lines.empty() ? "Try:" : "Or: ", fmt::join(repair, "; "));
  return lines;
}

Session::Session(const Options& options) {
  const auto wanted = stepsOf(options);
  const std::shared_ptr<const Input> input = load(options.file);
  engine_ = std::make_unique<Engine>(input, chooseRegion(*input, options.function, options.region),
                                     options.timeLimit);
  requireParameters(engine_->region(), options.sizes, input->path);
  if (!wanted.empty())
    engine_->prepare();
  for (const auto& [step, place] : wanted)
    if (!take(step, place, options.force))
      break;
}

bool Session::take(const std::string& step, const std::string& place, bool force) {
  try {
    taken_.push_back({engine_->apply(steps_, step)});
  } catch (const NotApplicable& refusal) {
    const Input& input = engine_->input();
    const int line = refusal.line() > 0 ? refusal.line() : engine_->region().lines.first;
    const std::string inSource =
        line > 0 ? fmt::format("{}:{}", input.origin ? input.origin->path : input.path, line)
                 : input.path;
    throw Error(fmt::format("{}: {}.{}", place.empty() ? inSource : place, refusal.what(),
                            repairLines(engine_->repairs(steps_, step))));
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
