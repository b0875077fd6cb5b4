#include "app/reference/outline.h"
#include "core/print/text.h"
#include "core/search/step_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

std::string meaning(const OptionOutline& option) {
  return option.choices.empty()
             ? option.help
             : fmt::format("{}. One of: {}", option.help, fmt::join(option.choices, ", "));
}

std::string commonNote(const CommandOutline& command) {
  return command.takesCommon ? " It also takes the common options." : "";
}

/// Text that may start a line.
std::string roff(const std::string& text) {
  return "\\&" + replaceAll(replaceAll(replaceAll(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string manEntry(const std::string& term, const std::string& text) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

std::string manEntries(const std::vector<OptionOutline>& options) {
  std::string text;
  for (const OptionOutline& option : options)
    text += manEntry(option.usage(), meaning(option));
  return text;
}

std::string table(const std::vector<OptionOutline>& options) {
  std::string text = "| argument | meaning |\n| --- | --- |\n";
  for (const OptionOutline& option : options)
    text += fmt::format("| `{}` | {} |\n", replaceAll(option.usage(), "|", "\\|"),
                        replaceAll(meaning(option), "|", "\\|"));
  return text;
}

constexpr const char* manTemplate = R"(.TH ESPALIER 1 "" "Espalier {version}"
.SH NAME
espalier \- explore, check and time loop schedules
.SH SYNOPSIS
espalier [FILE] [options] [\-\- COMPILER\-ARGUMENTS]
{synopsis}.SH DESCRIPTION
Espalier loads the loops of C, LLVM IR or isl text as a schedule tree.
Each step, such as tiling or fusion, is checked against the dependences; a refusal comes with a
witness and a repair.
The regenerated code is verified and timed beside the original.
.PP
Without a command it opens the window.
Commands need no display.
.SH COMMON OPTIONS
{common}.SH COMMANDS
{commands}.SH STEPS
{steps}.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
A step was illegal or unknown, without \-\-force.
.TP
.B 2
Bad input or usage.
.TP
.B 3
The results differ, or the code did not build or run.
.SH ENVIRONMENT
.TP
.B ESPALIER_WORKER
The program that reads C and IR; by default espalier\-worker, beside espalier.
.SH FILES
.TP
.I ~/.cache/espalier
Built kernels; safe to delete.
.TP
.I ~/.local/share/espalier/recovery
Copies of unsaved work.
.TP
.I PREFIX/share/espalier
Samples, lessons, and an example of the library.
.TP
.I PREFIX/share/doc/espalier
The manual; start at README.md.
.SH EXAMPLES
.EX
espalier run matmul.c \-e \(aqinterchange j k\(aq \-\-param n=1000
espalier export matmul.c \-e \(aqinterchange j k\(aq \-\-format source \-o fast.c
.EE
)";

} // namespace

std::string manPage(const Outline& outline) {
  std::string synopsis;
  std::string commands;
  for (const CommandOutline& command : outline.commands) {
    synopsis += fmt::format(".br\n{}\n", roff(command.usage()));
    commands += fmt::format(".SS {}\n{}.{}\n{}", roff(command.name), roff(command.help),
                            commonNote(command), manEntries(command.options));
  }
  std::string steps;
  for (const StepSignature* step : stepTable())
    steps += manEntry(step->usage(), step->help);
  return fmt::format(manTemplate, fmt::arg("version", ESPALIER_VERSION),
                     fmt::arg("synopsis", synopsis), fmt::arg("common", manEntries(outline.common)),
                     fmt::arg("commands", commands), fmt::arg("steps", steps));
}

std::string markdownPage(const Outline& outline) {
  std::string text = "# Options\n\n"
                     "<!-- Written by `espalier reference markdown -o docs/options.md`; a test "
                     "compares them. -->\n\n"
                     "[The command line](command-line.md) has the exit codes and the JSON.\n\n"
                     "## Common options\n\nThe window takes these too. Arguments after `--` go to "
                     "the C compiler.\n\n" +
                     table(outline.common);
  for (const CommandOutline& command : outline.commands)
    text += fmt::format("\n## {}\n\n`{}`\n\n{}.{}\n\n{}", command.name, command.usage(),
                        command.help, commonNote(command), table(command.options));
  return text;
}

} // namespace espalier::app
