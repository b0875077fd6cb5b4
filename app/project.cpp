#include "app/project.h"

#include "core/measure/capture.h"
#include "core/print/text.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace espalier::app {

void addProjectOptions(CLI::App& command, Project& project, Options& options) {
  command.add_option("FOLDER", project.folder, "The project, which is never written to")
      ->required();
  command
      .add_option("--build", project.build, "The shell line that builds it, in a copy of FOLDER")
      ->type_name("CMD")
      ->required();
  command.add_option("--run", project.run, "The shell line that runs it, in that copy")
      ->type_name("CMD")
      ->required();
  command.add_flag("--json", options.json, "Print one JSON object");
}

nlohmann::ordered_json nestJson(const Nest& nest) {
  using Json = nlohmann::ordered_json;
  Json json = {{"file", nest.file},        {"function", nest.function},
               {"line", nest.lines.first}, {"last_line", nest.lines.last},
               {"share", nest.share},      {"loaded", nest.workspace.has_value()}};
  if (!nest.workspace) {
    json["cause"] = nest.rejection.cause;
    json["reason"] = nest.rejection.reason;
    json["advice"] = nest.rejection.advice;
    return json;
  }
  const RunSettings& settings = nest.workspace->settings;
  json["compiler"] = toString(settings.compiler);
  json["flags"] = settings.flags;
  if (!nest.whyNotCaptured.empty())
    json["not_captured"] = nest.whyNotCaptured;
  if (!settings.capture)
    return json;
  json["total_calls"] = settings.capture->total;
  for (const CapturedCall& call : settings.capture->calls)
    json["calls"].push_back(
        {{"params", call.sizes}, {"count", call.count}, {"weight", call.weight}});
  return json;
}

std::string nestHeading(const Nest& nest) {
  return fmt::format("{:5.1f}%  {}  {}\n", 100 * nest.share, nest.place(), nest.function);
}

std::string indented(const std::string& text) {
  std::string lines;
  for (const std::string& line : linesOf(text))
    lines += fmt::format("{:8}{}\n", "", line);
  return lines;
}

} // namespace espalier::app
