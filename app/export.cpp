#include "app/measuring.h"
#include "app/report.h"
#include "core/session/opening.h"
#include "ui/figure/scene_files.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <unistd.h>

namespace espalier::app {
namespace {

struct ExportOptions {
  ExportRequest request;
  std::string output;
};

/// Takes the format from the name of the output, if none was given, and checks that the two fit.
FormatInfo settleFormat(ExportOptions& own, bool json) {
  if (own.request.format.empty()) {
    if (isStandardOutput(own.output))
      throw CLI::RequiredError("--format, or -o with a file name such as figure.pdf,");
    const std::optional<FormatInfo> format = formatOfPath(own.output);
    if (!format)
      throw CLI::ValidationError(
          own.output, "this name does not tell which format to write; choose one with --format");
    own.request.format = format->name;
  }
  FormatInfo format = formatInfo(own.request.format);
  if (format.painted && isStandardOutput(own.output) && (json || isatty(STDOUT_FILENO) != 0))
    throw CLI::ValidationError(
        "--format " + format.name,
        fmt::format("this is no text, so it cannot go {}; name a file with -o",
                    json ? "into JSON" : "to a terminal"));
  return format;
}

int exportState(const Options& options, ExportOptions own, const CLI::App& command) {
  Session session(options, [&](const RunSettings& saved) { return withMachines(saved, command); });
  reportRefusals(session);
  std::string text;
  own.request.force = options.force;
  own.request.paint = ui::paintedFile;
  own.request = withWorkspace(own.request, session.workspace());
  // Where `optimize` or a tuner's recipe has no step, new loops could only be slower.
  own.request.onlyChanges = !session.plans().empty() || !options.recipe.empty();
  own.request.alsoRead = {options.file.path, options.recipe};
  // What is said of a file waits until it is written.
  std::string notes;
  own.request.tell = [&](const std::string& note) { notes += note + '\n'; };
  if (!session.refused() && isStandardOutput(own.output))
    text = exportText(session.engine(), session.steps(), own.request);
  else if (!session.refused())
    exportFile(session.engine(), session.steps(), own.request, own.output);
  tell("{}", notes);
  if (options.json) {
    nlohmann::ordered_json json = reportJson(session);
    if (!text.empty())
      json["output"] = text;
    printJson(json);
  } else {
    fmt::print("{}", text);
  }
  return session.refused() ? Refused : Done;
}

} // namespace

Action addExport(CLI::App& program, Options& options) {
  CLI::App* command =
      program.add_subcommand("export", "Write the transformed region in some format");
  addOptions(*command, options);
  command->get_option("FILE")->required();
  const auto own = std::make_shared<ExportOptions>();
  std::vector<std::string> formats;
  for (const FormatInfo& format : exportFormats())
    formats.push_back(format.name);
  command
      ->add_option("--format", own->request.format,
                   "What to write; default: what the extension of -o says")
      ->type_name("FORMAT")
      ->check(CLI::IsMember(formats));
  command->add_option("-o,--output", own->output, outputHelp)->type_name("OUT");
  command
      ->add_option("--figure", own->request.figure,
                   "For svg, pdf and png: which figure; default: the iteration space")
      ->type_name("NAME");
  command->add_flag("--whole-source", own->request.wholeSource,
                    "For workspace: keep all of the source file, not only what its regions need");
  addLauncherOption(*command);
  command->callback([&options, own] {
    const FormatInfo format = settleFormat(*own, options.json);
    options.paints = format.painted;
    // A figure of an illegal order is there to show what breaks.
    options.force = options.force || format.figure;
  });
  return [&options, own, command] { return exportState(options, *own, *command); };
}

} // namespace espalier::app
