#pragma once

#include "core/model/cancel.h"

#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// How a compile_commands.json says that a file is compiled.
struct CompileCommand {
  std::vector<std::string> flags;   ///< Those that allowedFlags passes, with absolute paths.
  std::vector<std::string> dropped; ///< The others that could change what the file means.
  std::vector<std::string> files;   ///< The database, and then the response files that it names.
};

/// From the nearest database that lists the file: beside or above it, or in a folder "build" there.
/// Throws InputError if a database is damaged.
std::optional<CompileCommand> findCompileCommand(const std::string& path, const Cancel& cancel);

} // namespace espalier
