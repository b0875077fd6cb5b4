#include "app/measuring.h"
#include "app/report.h"
#include "core/engine/running.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace espalier::app {
namespace {

/// Code that does not build or run is a result too, since --json must still print its object.
Measurement measure(Session& session, const RunSettings& settings) {
  Measurement result;
  try {
    runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
      result = measureState(session.engine(), session.steps(), settings, progress, cancel);
    });
  } catch (const RunError& error) {
    result.verification = error.what();
  }
  return result;
}

/// The code, with the compiler's remarks beside its loops.
void printRemarks(Session& session, const std::vector<Remark>& remarks) {
  const Listing code = session.engine().code(session.steps(), {}, session.workspace().settings);
  for (int line = 0; line < std::ssize(code.lines); ++line) {
    const auto remark = std::ranges::find(remarks, line, &Remark::line);
    fmt::print("{}{}\n", code.lines[line].text,
               remark == remarks.end() ? "" : "  // " + remark->text);
  }
  fmt::print("\n");
}

int run(const Options& options, const RunSettings& settings, const CLI::App& command) {
  Session session(options, [&](const RunSettings& saved) {
    return withSaved(withOptions(settings, options), saved, command);
  });
  if (stopsAtRefusal(session, options.json))
    return Refused;
  const Measurement result = measure(session, session.workspace().settings);
  if (options.json) {
    nlohmann::ordered_json json = reportJson(session);
    addMeasurement(json, result);
    printJson(json);
  } else if (result.verified) {
    for (const PlannedStep& plan : session.plans())
      for (const std::string& note : plan.notes)
        fmt::print("{}: {}\n", plan.step, note);
    printRemarks(session, result.remarks);
    fmt::print("{}", measurementText(result));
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
  const auto settings = std::make_shared<RunSettings>();
  addRunOptions(*command, *settings);
  command->add_flag("--verify-only", settings->verifyOnly, "Compare the results, and time nothing");
  return [&options, settings, command] { return run(options, *settings, *command); };
}

} // namespace espalier::app
