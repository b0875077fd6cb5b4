#pragma once

#include <string>
#include <vector>

namespace espalier {

/// The same flags, with the paths of -I, -include and their like made absolute from `folder`, and
/// each joined to its value where the compiler allows it.
std::vector<std::string> absoluteFlags(const std::vector<std::string>& flags,
                                       const std::string& folder);

/// Those of the flags that only say what the source means: macros, include paths, the dialect.
/// Flags that the user did not type pass through here, since others can make a compiler run code
/// or write files.
std::vector<std::string> allowedFlags(const std::vector<std::string>& flags);

/// The same for flags that build code to be run: also those that only say how to optimise it.
std::vector<std::string> allowedBuildFlags(const std::vector<std::string>& flags);

/// The allowed flags that the nearest compile_commands.json beside or above the file, or in a
/// folder "build" there, gives for it. Throws InputError if that is damaged.
std::vector<std::string> flagsFromDatabase(const std::string& path);

/// The database's flags, and after them `given`, whose paths start from the working directory.
std::vector<std::string> flagsInForce(const std::string& path,
                                      const std::vector<std::string>& given);

} // namespace espalier
