#include "core/project/improve.h"

#include "app/measuring.h"
#include "app/messages.h"
#include "app/project.h"
#include "core/load/files.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <filesystem>
#include <unistd.h>

namespace espalier::app {
namespace {

using Json = nlohmann::ordered_json;

struct ImproveOptions {
  Project project;
  ImproveSettings settings;
  std::string output;
};

/// The keys of `run` that are about times, or null for each.
Json timesJson(const std::optional<Measurement>& measurement) {
  Json all;
  addMeasurement(all, measurement.value_or(Measurement()));
  Json times;
  for (const char* key : {"machine", "original", "transformed", "speedup", "speedup_interval"})
    times[key] = measurement ? all[key] : Json();
  return times;
}

Json reportJson(const Improvement& result) {
  Json json = timesJson(result.whole);
  json["check"] = result.check;
  json["nests"] = Json::array();
  for (std::size_t at = 0; const NestOutcome& outcome : result.outcomes) {
    Json nest = nestJson(result.profile.nests[at++]);
    nest["kept"] = outcome.kept;
    nest["recipe"] = outcome.recipe;
    if (!outcome.kept)
      nest["reason"] = outcome.reason;
    if (outcome.alone)
      nest["alone"] = timesJson(outcome.alone);
    if (outcome.inWhole)
      nest["in_program"] = timesJson(outcome.inWhole);
    json["nests"].push_back(nest);
  }
  json["patch"] = result.patch;
  if (!result.interruption.empty())
    json["interrupted"] = result.interruption;
  return json;
}

std::string reportText(const Improvement& result) {
  std::string text;
  for (std::size_t at = 0; const NestOutcome& outcome : result.outcomes) {
    text += nestHeading(result.profile.nests[at++]) +
            indented(outcome.kept ? "changed" : "left alone: " + outcome.reason);
    if (!outcome.recipe.empty())
      text += indented(fmt::format("steps: {}", fmt::join(outcome.recipe, "; ")));
    if (outcome.alone)
      text += indented("the nest: " + describeSpeedup(*outcome.alone));
    if (outcome.inWhole)
      text += indented("the program: " + describeSpeedup(*outcome.inWhole));
  }
  text += result.check.empty() ? "\n" : fmt::format("\n{}\n", result.check);
  if (!result.interruption.empty())
    text += fmt::format("The work ended early: {}\n", result.interruption);
  if (result.patch.empty())
    return text + "No change was kept, so the patch is empty.\n";
  if (!result.whole)
    return text + "The patch has the changes that were kept until then.\n";
  return text + fmt::format("The whole program took {} before and {} after, in {} runs of each on "
                            "{}:\n{}\n",
                            formatSeconds(result.whole->original.median),
                            formatSeconds(result.whole->transformed.median),
                            result.whole->original.runs, result.whole->machine,
                            describeSpeedup(*result.whole));
}

/// A mistake in the path should not cost a whole search.
void requireWritable(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    throw Error(fmt::format("{}: this is a folder; name a file for the patch", path));
  if (isCompiled(path) || extensionOf(path) == "h")
    throw Error(
        fmt::format("{}: this is the name of a source file; name another for the patch", path));
  if (!fs::exists(path, ignored) && access(fs::absolute(path).parent_path().c_str(), W_OK) != 0)
    throw Error(fmt::format("{}: cannot write the file: {}", path, std::strerror(errno)));
}

int improve(ImproveOptions own, bool json, const CLI::App& command) {
  const bool toFile = !isStandardOutput(own.output);
  if (toFile)
    requireWritable(own.output);
  own.settings.machines = withMachines({}, command).machines;
  // A file holds the patch so far at any time. A pipe would get each version after the other.
  std::error_code ignored;
  const bool replaceable = toFile && !std::filesystem::is_other(own.output, ignored);
  Improvement result;
  runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
    result = improveProject(
        own.project, own.settings,
        [&](const std::string& patch) {
          if (replaceable)
            writeAtomically(own.output, patch);
        },
        progress, cancel);
    progress("", 1);
    if (toFile && (result.interruption.empty() || !result.patch.empty()))
      writeAtomically(own.output, result.patch);
    if (json)
      printJson(reportJson(result));
    else
      fmt::print("{}", toFile ? reportText(result) : result.patch);
    if (!json && !toFile)
      tell("{}", reportText(result));
    std::fflush(stdout);
  });
  return result.interruption.empty() ? Done : WrongResults;
}

} // namespace

Action addImprove(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "improve", "Tune a project's hot loop nests, and write the changes that pay as a patch");
  const auto own = std::make_shared<ImproveOptions>();
  addProjectOptions(*command, own->project, options);
  command
      ->add_option("--check", own->project.check,
                   "A shell line that succeeds after a right run; default: the same exit status, "
                   "and the same output if two runs of the original agree")
      ->type_name("CMD");
  command
      ->add_option("--budget", own->settings.budget,
                   "For tuning; whole builds and runs come on top")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  command->add_flag("--reassociate", own->settings.reassociate,
                    "Allow steps that reorder floating-point sums");
  addLauncherOption(*command);
  command->add_option("-o,--output", own->output, outputHelp)->type_name("PATCH");
  return [&options, own, command] { return improve(*own, options.json, *command); };
}

} // namespace espalier::app
