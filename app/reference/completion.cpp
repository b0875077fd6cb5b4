#include "app/reference/outline.h"
#include "core/search/step_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

/// Where it offers nothing, bash completes file names.
constexpr const char* script =
    R"script(# bash completion for espalier, from `espalier reference bash`.
_espalier() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} command= options= words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *" -- "* ]] && return
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  case $command in
{commands}  esac
  if [[ $before == -e ]]; then
    # A step has spaces, so it is typed within a quote, which stays open for its arguments.
    mapfile -t COMPREPLY < <(compgen -W '{verbs}' -- "${{word#[\'\"]}}")
    compopt -o nospace 2>/dev/null
    return 0
  fi
  [[ $word == -* ]] && words="$options --help"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$word")
  fi
}}
complete -o default -F _espalier espalier
)script";

/// An arm of the script's `case`, which sets `options`, and `words` where there are choices.
std::string arm(const std::string& pattern, const std::vector<OptionOutline>& options) {
  std::vector<std::string> names;
  std::string choices;
  for (const OptionOutline& option : options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (option.choices.empty())
      continue;
    for (const std::string& before : option.names.empty() ? std::vector{pattern} : option.names)
      choices += fmt::format("    [[ $before == {} ]] && words='{}'\n", before,
                             fmt::join(option.choices, " "));
  }
  return fmt::format("  {})\n    options='{}'\n{}", pattern, fmt::join(names, " "), choices);
}

} // namespace

std::string bashCompletion(const Outline& outline) {
  std::string arms;
  std::vector<std::string> names;
  for (const CommandOutline& command : outline.commands) {
    std::vector<OptionOutline> options = command.options;
    if (command.takesCommon)
      options.insert(options.end(), outline.common.begin(), outline.common.end());
    arms += arm(command.name, options) + "    ;;\n";
    names.push_back(command.name);
  }
  std::vector<OptionOutline> ofWindow = outline.common;
  ofWindow.push_back({.names = {"--version"}});
  arms += arm("*", ofWindow) +
          fmt::format("    ((COMP_CWORD == 1)) && words='{}'\n    ;;\n", fmt::join(names, " "));
  std::vector<std::string> verbs;
  for (const StepSignature* step : stepTable())
    verbs.push_back(step->verb);
  return fmt::format(script, fmt::arg("commands", arms), fmt::arg("verbs", fmt::join(verbs, " ")));
}

} // namespace espalier::app
