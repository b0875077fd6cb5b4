#pragma once

#include <string>

namespace espalier {

/// The unified diff that makes `after` of `before`, for `patch -p1` in the folder that `path` is
/// relative to. Empty if they are the same. Throws Error.
std::string unifiedDiff(const std::string& path, const std::string& before,
                        const std::string& after);

/// How a patch names a file: by its path from the current folder if it lies under that, and else by
/// its name alone.
std::string pathInPatch(const std::string& path);

} // namespace espalier
