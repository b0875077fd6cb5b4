#include "app/report.h"
#include "core/search/step_table.h"
#include "ui/help/step_examples.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace espalier::app {
namespace {

void printList() {
  std::string group;
  for (const StepSignature* step : stepTable()) {
    if (step->group != group)
      fmt::print("{}{}\n", group.empty() ? "" : "\n", step->group);
    group = step->group;
    fmt::print("  {}\n      {}\n", step->usage(), step->help);
  }
}

void printMarkdown() {
  fmt::print("{}", ui::stepReference().toStdString());
}

void printAsJson() {
  nlohmann::ordered_json steps = nlohmann::ordered_json::array();
  for (const StepSignature* step : stepTable())
    steps.push_back({{"name", step->verb},
                     {"arguments", step->placeholders()},
                     {"group", step->group},
                     {"help", step->help}});
  printJson({{"steps", steps}});
}

} // namespace

Action addSteps(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand("steps", "List every step with its arguments");
  command->add_flag("--json", options.json, "Print one JSON object");
  const CLI::Option* markdown =
      command->add_flag("--markdown")
          ->description("Print the reference page, with an example of each step");
  return [&options, markdown] {
    (options.json ? printAsJson : markdown->count() > 0 ? printMarkdown : printList)();
    return Done;
  };
}

} // namespace espalier::app
