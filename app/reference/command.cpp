#include "app/options.h"
#include "app/reference/outline.h"
#include "core/load/files.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

OptionOutline outlineOf(const CLI::Option& option) {
  OptionOutline outline{.help = option.get_description(), .required = option.get_required()};
  for (const std::string& name : option.get_snames())
    outline.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames())
    outline.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0)
    return outline;
  // CLI11 tells of a value and its checks as "FORMAT:{c,isl}".
  const std::string type = option.get_type_name();
  outline.value = outline.names.empty() ? option.get_name() : type.substr(0, type.find(':'));
  if (const std::size_t open = type.find('{'); open != std::string::npos)
    outline.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
  if (!option.get_default_str().empty())
    outline.help += "; default " + option.get_default_str();
  return outline;
}

std::vector<OptionOutline> optionsOf(const CLI::App& command) {
  std::vector<OptionOutline> options;
  for (const CLI::Option* option : command.get_options())
    if (option != command.get_help_ptr() && option != command.get_version_ptr())
      options.push_back(outlineOf(*option));
  return options;
}

Outline outlineOf(const CLI::App& program) {
  Outline outline{.common = optionsOf(program)};
  std::erase_if(outline.common, [](const OptionOutline& option) { return option.names.empty(); });
  for (const CLI::App* command : program.get_subcommands({})) {
    CommandOutline own{command->get_name(), command->get_description(), false, optionsOf(*command)};
    own.takesCommon = std::ranges::all_of(outline.common, [&](const OptionOutline& option) {
      return std::ranges::count(own.options, option.names, &OptionOutline::names) > 0;
    });
    std::erase_if(own.options, [&](const OptionOutline& option) {
      return own.takesCommon && std::ranges::count(outline.common, option) > 0;
    });
    outline.commands.push_back(own);
  }
  return outline;
}

} // namespace

std::string OptionOutline::usage() const {
  return fmt::format("{}{}{}", fmt::join(names, ", "), names.empty() || value.empty() ? "" : " ",
                     value);
}

std::string CommandOutline::usage() const {
  std::string text = "espalier " + name;
  for (const OptionOutline& option : options)
    if (option.required)
      text += " " + option.usage();
  const bool more = takesCommon || !std::ranges::all_of(options, &OptionOutline::required);
  return more ? text + " [options]" : text;
}

Action addReference(CLI::App& program, Options&) {
  static const std::map<std::string, std::string (*)(const Outline&)> writers = {
      {"man", manPage}, {"bash", bashCompletion}, {"markdown", markdownPage}};
  CLI::App* command =
      program.add_subcommand("reference", "Describe the command line, for people or for bash");
  const CLI::Option* form = command->add_option("FORM")
                                ->description("A man page, a completion script or Markdown")
                                ->required()
                                ->check(CLI::IsMember(writers));
  const CLI::Option* output =
      command->add_option("-o,--output")->description(outputHelp)->type_name("OUT");
  return [&program, form, output] {
    const std::string text = writers.at(form->results().at(0))(outlineOf(program));
    if (const auto path = output->as<std::string>(); !isStandardOutput(path))
      writeAtomically(path, text);
    else
      fmt::print("{}", text);
    return Done;
  };
}

} // namespace espalier::app
