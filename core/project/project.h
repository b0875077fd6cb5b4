#pragma once

// A user's whole program, and what a profile finds in it. Plain data.

#include "core/workspace/workspace.h"

namespace espalier {

/// The limit for one analysis of a nest.
inline constexpr double analysisSeconds = 30;

/// The commands are lines for the shell, and run in a copy of the folder.
struct Project {
  std::string folder;
  std::string build;
  std::string run;
  std::string check; ///< Succeeds if the results of a run are right; may be empty.
};

/// A loop nest in which the program spends time.
struct Nest {
  std::string file; ///< Relative to the project's folder.
  std::string function;
  Lines lines;
  /// Of the processor time of the run, from 0 to 1. It counts what the nest calls, but for the
  /// project's other loops.
  double share = 0;
  /// If it loads: its region, with the project's compiler and flags, and any captured calls.
  std::optional<Workspace> workspace;
  RejectedLoop rejection;     ///< If not: why.
  std::string whyNotCaptured; ///< If capturing its calls was tried, and failed.

  /// "src/filter.c:42"
  std::string place() const { return file + ':' + std::to_string(lines.first); }
};

struct Profile {
  std::vector<Nest> nests; ///< The hottest first.
  long samples = 0;
  double seconds = 0; ///< Of one run.
};

/// The texts of files, by their paths relative to the project's folder.
using Sources = std::map<std::string, std::string>;

} // namespace espalier
