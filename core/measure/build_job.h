#pragma once

#include "core/model/description.h"

#include <string>
#include <vector>

namespace espalier {

/// One call of a compiler, in a folder that holds just `files`.
struct BuildJob {
  std::string what; ///< For messages: "the original code".
  std::string compiler;
  std::vector<std::string> arguments; ///< Without -o.
  std::vector<StoredFile> files;      ///< With relative paths; one that ends in / is a folder.
  /// It has none of the user's code or flags, so no header outside `files` changes what it does.
  bool selfContained = false;
};

struct Built {
  std::string path;     ///< On the executor's machine. Files that differ have different paths.
  std::string messages; ///< What the compiler printed.
};

} // namespace espalier
