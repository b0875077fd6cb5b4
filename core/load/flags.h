#pragma once

#include <functional>
#include <string>
#include <vector>

namespace espalier {

/// The same flags, with the paths of -I, -include and their like made absolute from `folder`, and
/// each joined to its value where the compiler allows it. An unusual spelling, such as -Wp,-D or
/// @file, is first brought to the usual one by the worker. Throws InputError.
std::vector<std::string> absoluteFlags(const std::vector<std::string>& flags,
                                       const std::string& folder);

/// The same flags, joined likewise, with `change` applied to the path of each -I, -include and
/// their like. It is told whether the path is a header's, which may also be found on the include
/// path.
std::vector<std::string>
withPaths(const std::vector<std::string>& flags,
          const std::function<std::string(const std::string& path, bool isHeader)>& change);

/// Whether a joined flag names a file or folder, as -Iinclude does.
bool namesPath(const std::string& flag);

/// Those of the flags that only say what the source means: macros, include paths, the dialect.
/// Flags that the user did not type pass through here, since others can make a compiler run code
/// or write files.
std::vector<std::string> allowedFlags(const std::vector<std::string>& flags);

/// The same for flags that build code to be run: also those that only say how to optimise it.
std::vector<std::string> allowedBuildFlags(const std::vector<std::string>& flags);

} // namespace espalier
