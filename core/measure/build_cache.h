#pragma once

// Compiles in child processes, and keeps the results for later runs of the program.

#include "core/model/cancel.h"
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
};

struct Built {
  std::string path;
  std::string messages; ///< What the compiler printed.
};

/// Runs the jobs that are not in the cache, several at a time. Throws RunError with the compiler's
/// message.
std::vector<Built> build(const std::vector<BuildJob>& jobs, const Cancel& cancel);

/// Small facts that cost a run to find. The first gives an empty string for an unknown key.
std::string recall(const std::string& key);
void remember(const std::string& key, const std::string& value);

/// Identifies the job's output on this machine.
std::string fingerprint(const BuildJob& job);

} // namespace espalier
