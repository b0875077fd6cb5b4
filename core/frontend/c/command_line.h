#pragma once

#include <string>
#include <vector>

namespace espalier::c {

/// A compiler's command line, as clang's driver understands it.
struct CommandLine {
  /// Each option that may bear on what the source means, in its usual spelling. Options for
  /// warnings, optimisation, output and linking are not among them.
  std::vector<std::vector<std::string>> options;
  /// What may bear on it too, but clang cannot take here: gcc's own options, another processor.
  std::vector<std::string> foreign;
  std::vector<std::string> responseFiles; ///< Those that were read.
};

/// Splits a command as a POSIX shell does, and expands nothing.
std::vector<std::string> splitCommand(const std::string& command);

/// `words` start with the compiler, which was run in `folder`. The options are only parsed, so none
/// of them takes effect. If the first word is empty, every option is kept.
CommandLine readCommandLine(const std::vector<std::string>& words, const std::string& folder,
                            bool cxx);

} // namespace espalier::c
