#pragma once

// How a project's build compiles each of its files.

#include "core/project/copy.h"

namespace espalier {

/// One call of a compiler.
struct Compilation {
  std::string folder;
  std::string compiler;
  std::vector<std::string> flags; ///< All its other words, with absolute paths for headers.
};

/// By the absolute path of the source in the copy. Of a file that is compiled twice, the first.
using Compilations = std::map<std::string, Compilation>;

/// Builds the copy with line tables, and learns its compilations: from bear if that is installed,
/// and from any compile_commands.json that the project has or writes. Throws Error.
Compilations buildAndListCompilations(ProjectCopy& copy, const std::string& build);

/// The compiler, the optimising flags and the threads of runs that stand for this compilation.
RunSettings settingsOf(const Compilation& compilation, const ProjectCopy& copy);

/// The compiler's first errors if `text`, in place of the file, does not compile; else empty.
std::string compilerErrors(const std::string& file, const std::string& text,
                           const Compilation& compilation, const ProjectCopy& copy);

} // namespace espalier
