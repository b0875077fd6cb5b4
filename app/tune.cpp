#include "app/measuring.h"
#include "app/report.h"
#include "core/engine/tuning.h"
#include "core/session/opening.h"
#include "core/steps/parameter_names.h"

#include <CLI/CLI.hpp>
#include <QElapsedTimer>
#include <QString>
#include <fmt/format.h>

namespace espalier::app {
namespace {

/// A recipe file: the steps, with the rest as comments.
void printRecipe(const Steps& steps, const TuneResult& result) {
  const std::string text = result.summary + '\n' + measurementText(result.measurement);
  for (const QString& line : QString::fromStdString(text).split('\n', Qt::SkipEmptyParts))
    fmt::print("# {}\n", line.toStdString());
  for (const std::string& step : steps)
    fmt::print("{}\n", step);
}

std::string progressText(const TuneProgress& progress) {
  return fmt::format("{:.0f}%  {}{}", 100 * progress.fraction, progress.activity,
                     progress.best < 0 ? ""
                                       : fmt::format("; the best is {:.1f} times faster",
                                                     progress.trials[progress.best].speedup));
}

int tune(const Options& options, TuneSettings settings, const CLI::App& command) {
  QElapsedTimer clock;
  clock.start();
  Session session(options, [&](const RunSettings& saved) {
    return withSaved(withOptions(settings.run, options), saved, command);
  });
  if (stopsAtRefusal(session, options.json))
    return Refused;
  settings.run = session.workspace().settings;
  for (SizeSet& set : settings.sizeSets) {
    requireParameters(session.engine().region(), set.sizes, options.file.path, "--sizes");
    set.sizes = inModelNames(set.sizes, session.engine().region());
  }
  settings.budget = std::max(settings.budget - 1e-3 * static_cast<double>(clock.elapsed()), 0.01);
  TuneResult result;
  try {
    runStoppably([&](const Progress& progress, const Cancel& stop, const Cancel& cancel) {
      result = tuneState(
          session.engine(), session.steps(), settings,
          [&](const TuneProgress& now) { progress(progressText(now), now.fraction); }, stop,
          cancel);
    });
  } catch (const RunError& error) {
    result.measurement.verification = error.what();
  }
  session.extend(result.recipe);
  if (options.json) {
    nlohmann::ordered_json json = reportJson(session);
    addMeasurement(json, result.measurement);
    json["recipe"] = session.steps();
    json["summary"] = result.summary;
    json["candidates"] = result.trials.size();
    for (const Measurement& other : result.elsewhere)
      addMeasurement(json["elsewhere"].emplace_back(nlohmann::ordered_json::object()), other);
    printJson(json);
  } else if (result.measurement.verified || !result.recipe.empty()) {
    printRecipe(session.steps(), result);
  }
  if (!result.measurement.verified)
    tell("{}", measurementText(result.measurement));
  return result.measurement.verified ? Done : WrongResults;
}

} // namespace

Action addTune(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "tune", "Search for faster steps, verify the best, and print them as a recipe");
  addOptions(*command, options);
  command->get_option("FILE")->required();
  const auto settings = std::make_shared<TuneSettings>();
  command
      ->add_option("--budget", settings->budget, "Seconds for the search and the last measurement")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  command->add_option("--seed", settings->seed, "For the order in which candidates are tried")
      ->capture_default_str();
  command->add_flag("--reassociate", settings->reassociate,
                    "Allow steps that reorder floating-point sums");
  command
      ->add_option_function<std::vector<std::string>>(
          "--sizes",
          [settings](const std::vector<std::string>& lists) {
            for (const std::string& list : lists)
              readSizes("--sizes", CLI::detail::split(list, ','),
                        settings->sizeSets.emplace_back().sizes);
          },
          "A set of sizes to tune for; repeat it to get one recipe for several")
      ->type_name("NAME=N,...")
      ->allow_extra_args(false);
  addRunOptions(*command, settings->run);
  return [&options, settings, command] { return tune(options, *settings, *command); };
}

} // namespace espalier::app
