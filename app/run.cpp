#include "app/explaining.h"
#include "app/measuring.h"
#include "app/report.h"
#include "core/engine/running.h"
#include "core/explain/explain.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace espalier::app {
namespace {

struct RunRequest {
  RunSettings settings;
  bool explain = false;
  bool timeStages = false;
};

/// Code that does not build or run is a result too, since --json must still print its object.
Measurement measure(Session& session, bool explain) {
  const RunSettings& settings = session.workspace().settings;
  Measurement result;
  try {
    runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
      result = explain
                   ? explainState(session.engine(), session.steps(), settings, progress, cancel)
                   : measureState(session.engine(), session.steps(), settings, progress, cancel);
    });
  } catch (const RunError& error) {
    result.verification = error.what();
  }
  return result;
}

/// Those that led to the current state. If `timed` is a run of it, they are timed at its sizes.
std::vector<NamedPlan> plansOf(Session& session, const Measurement* timed) {
  const History& history = session.workspace().history();
  std::vector<NamedPlan> plans;
  for (const int state : history.pathTo(history.current())) {
    if (!history.at(state).plan)
      continue;
    plans.push_back(*history.at(state).plan);
    if (!timed)
      continue;
    RunSettings settings = session.workspace().settings;
    settings.sizes.insert(timed->sizes.begin(), timed->sizes.end());
    runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
      plans.back() = timeStages(session.engine(), history.stepsTo(state), plans.back(), settings,
                                progress, cancel);
    });
  }
  return plans;
}

int run(const Options& options, const RunRequest& request, const CLI::App& command) {
  Session session(options, [&](const RunSettings& saved) {
    return withSaved(withOptions(request.settings, options), saved, command);
  });
  if (stopsAtRefusal(session, options.json))
    return Refused;
  const Measurement result = measure(session, request.explain);
  const std::vector<NamedPlan> plans =
      request.explain || request.timeStages
          ? plansOf(session, request.timeStages && result.verified ? &result : nullptr)
          : std::vector<NamedPlan>();
  if (options.json) {
    nlohmann::ordered_json json = reportJson(session);
    addMeasurement(json, result);
    if (request.explain)
      addExplanation(json, result);
    for (const NamedPlan& plan : plans)
      json["stages"].push_back({{"plan", plan.name}, {"stages", stagesJson(plan)}});
    printJson(json);
  } else if (result.verified) {
    for (const PlannedStep& plan : session.plans())
      for (const std::string& note : plan.notes)
        fmt::print("{}: {}\n", plan.step, note);
    const Listing code = session.engine().code(session.steps(), {}, session.workspace().settings);
    fmt::print("{}\n{}{}", annotatedCode(code, result), measurementText(result),
               explanationText(result));
    for (const NamedPlan& plan : plans)
      fmt::print("{}", stagesText(plan));
  }
  if (!result.verified)
    tell("{}", measurementText(result));
  return result.verified ? Done : WrongResults;
}

} // namespace

Action addRun(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "run", "Verify the transformed code against the original, and time both");
  addOptions(*command, options);
  command->get_option("FILE")->required();
  const auto request = std::make_shared<RunRequest>();
  addRunOptions(*command, request->settings);
  CLI::Option* untimed = command->add_flag("--verify-only", request->settings.verifyOnly,
                                           "Compare the results, and time nothing");
  command
      ->add_flag("--explain", request->explain, "Also say where the time goes, and what bounds it")
      ->excludes(untimed);
  command
      ->add_flag("--time-stages", request->timeStages,
                 "Also time each stage of an automatic step's plan")
      ->excludes(untimed);
  return [&options, request, command] { return run(options, *request, *command); };
}

} // namespace espalier::app
