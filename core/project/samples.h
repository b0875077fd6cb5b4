#pragma once

// Runs a project under gperftools' sampler, and finds the source lines of its samples.

#include "core/project/copy.h"

namespace espalier {

/// A line in one of the project's files.
struct SourcePlace {
  std::string file; ///< Its absolute path in the copy.
  int line = 0;
  std::string function;

  auto operator<=>(const SourcePlace&) const = default;
};

/// The innermost call first, with calls that were inlined. Code outside the project is left out.
using CallStack = std::vector<SourcePlace>;

struct Samples {
  std::map<CallStack, long> counts;
  long total = 0;
  double seconds = 0; ///< Of one run.
};

/// The copy must be on this machine, and built with line tables. A short run is repeated until
/// there are enough samples. Throws Error.
Samples sampleRun(const ProjectCopy& copy, const std::string& run);

} // namespace espalier
