#include "core/sweep/sweep.h"
#include "app/measuring.h"
#include "app/report.h"
#include "core/engine/running.h"
#include "core/engine/step_line.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

using Json = nlohmann::ordered_json;
using Outcome = SweepPoint::Outcome;

struct SweepOptions {
  std::string over;
  RunSettings settings;
};

Json sweepJson(const SweepResult& result) {
  Json json{{"axes", Json::array()},
            {"baseline_s", result.baseline > 0 ? Json(result.baseline) : Json()},
            {"runs", result.runs}};
  for (const SweepAxis& axis : result.axes)
    json["axes"].push_back({{"name", axis.name}, {"values", axis.values}});
  for (const SweepPoint& point : result.points) {
    Json entry{
        {"values", point.values}, {"steps", point.steps}, {"outcome", toString(point.outcome)}};
    if (point.outcome == Outcome::Timed)
      entry["seconds"] = point.seconds;
    if (!point.reason.empty())
      entry["reason"] = point.reason;
    json["points"].push_back(entry);
  }
  return json;
}

/// A row for each value of the first range, and a column for each of the second.
void printTable(const SweepResult& result) {
  const bool grid = result.axes.size() == 2;
  const std::size_t columns = grid ? result.axes.back().values.size() : 1;
  if (grid)
    fmt::print("{:>8}{:>16}\n", "", fmt::join(result.axes.back().values, ""));
  for (std::size_t at = 0; at < result.points.size(); ++at) {
    const SweepPoint& point = result.points[at];
    if (at % columns == 0)
      fmt::print("{:>8}", point.values.front());
    fmt::print("{:>16}{}",
               point.outcome == Outcome::Timed
                   ? (&point == result.best() ? "* " : "") + formatSeconds(point.seconds)
                   : toString(point.outcome),
               at % columns + 1 == columns ? "\n" : "");
  }
}

/// With no point timed: why for the one that got furthest, and the exit code.
std::pair<std::string, int> explainNoTimes(const SweepResult& result) {
  for (const auto& [outcome, code] :
       {std::pair(Outcome::Failed, WrongResults), std::pair(Outcome::TooSlow, Done),
        std::pair(Outcome::Illegal, Refused), std::pair(Outcome::Unknown, Refused),
        std::pair(Outcome::NotApplicable, BadInput)})
    if (const auto point = std::ranges::find(result.points, outcome, &SweepPoint::outcome);
        point != result.points.end())
      return {fmt::format("No point was timed. {}: {}{}{}", fmt::join(point->steps, "; "),
                          toString(outcome), point->reason.empty() ? "" : ": ", point->reason),
              code};
  return {"No point was timed.", Done};
}

int sweep(const Options& options, const SweepOptions& own, const CLI::App& command) {
  const SweepPattern pattern(splitSteps(own.over));
  Session session(options, [&](const RunSettings& saved) {
    return withSaved(withOptions(own.settings, options), saved, command);
  });
  if (stopsAtRefusal(session, options.json))
    return Refused;
  const RunSettings settings = session.workspace().settings;
  SweepResult result;
  Measurement measurement;
  std::optional<std::string> failure;
  try {
    runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
      result = sweepSteps(
          session.engine(), session.steps(), pattern, settings,
          [&](const SweepResult&, const std::string& activity, double fraction) {
            progress(activity, fraction);
          },
          cancel);
      if (const SweepPoint* best = result.best()) {
        Steps steps = session.steps();
        steps.insert(steps.end(), best->steps.begin(), best->steps.end());
        measurement = measureState(session.engine(), steps, settings, progress, cancel);
      }
    });
  } catch (const RunError& error) {
    failure = measurement.verification = error.what(); // --json must still print its object.
  }

  const SweepPoint* best = result.best();
  const bool untimed = !best && !failure;
  const auto [whyUntimed, untimedCode] = explainNoTimes(result);
  if (options.json) {
    Json json = reportJson(session);
    json["sweep"] = sweepJson(result);
    json["recipe"] = best ? best->steps : Steps();
    addMeasurement(json, measurement);
    if (untimed && untimedCode == BadInput)
      json["error"] = whyUntimed;
    printJson(json);
  } else {
    printTable(result);
    if (best)
      fmt::print("\nEach is the shortest of {} runs; without these steps, {}.\nFastest: {}\n{}",
                 result.runs, formatSeconds(result.baseline), fmt::join(best->steps, "; "),
                 measurement.verified ? measurementText(measurement) : "");
  }
  if (untimed) {
    tell("{}\n", whyUntimed);
    return untimedCode;
  }
  if (!measurement.verified)
    tell("{}", measurementText(measurement));
  return measurement.verified ? Done : WrongResults;
}

} // namespace

Action addSweep(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "sweep", "Time steps over ranges of their numbers, and verify the fastest");
  addOptions(*command, options);
  command->get_option("FILE")->required();
  const auto own = std::make_shared<SweepOptions>();
  command
      ->add_option("--over", own->over,
                   "Steps to take after the others, with one or two ranges: 'tile i 8..256*2'")
      ->type_name("STEPS")
      ->required();
  addRunOptions(*command, own->settings);
  return [&options, own, command] { return sweep(options, *own, *command); };
}

} // namespace espalier::app
