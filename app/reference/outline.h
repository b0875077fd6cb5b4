#pragma once

// The command line as plain data, and the documents that are made from it.

#include <string>
#include <vector>

namespace espalier::app {

struct OptionOutline {
  std::vector<std::string> names;   ///< "-o", "--output"; none for a positional argument.
  std::string value;                ///< "OUT"; empty for a flag.
  std::vector<std::string> choices; ///< All that the value may be, if those are few.
  std::string help;
  bool required = false;

  /// "-o, --output OUT"
  std::string usage() const;
  bool operator==(const OptionOutline&) const = default;
};

struct CommandOutline {
  std::string name;
  std::string help;
  bool takesCommon = false;           ///< It has all of Outline::common.
  std::vector<OptionOutline> options; ///< Those that it has besides.

  /// "espalier export FILE [options]"
  std::string usage() const;
};

struct Outline {
  std::vector<OptionOutline> common; ///< Of the window, and of most commands.
  std::vector<CommandOutline> commands;
};

std::string manPage(const Outline& outline);
std::string bashCompletion(const Outline& outline);
std::string markdownPage(const Outline& outline);

} // namespace espalier::app
