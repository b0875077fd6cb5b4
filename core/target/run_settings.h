#pragma once

// What the user asks of runs and plans. Plain data.

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace espalier {

class Executor;
struct Capture;

using Sizes = std::map<std::string, long>;

enum class Compiler { Clang, Gcc };

struct RunSettings {
  Sizes sizes; ///< Parameters that the user set; the others are chosen.
  /// Arrays whose contents the user set, as C expressions of the subscripts i, j, k, ...
  std::map<std::string, std::string> contents;
  /// Arrays whose length the user set, in the dimension where the region leaves it open.
  Sizes extents;
  Compiler compiler = Compiler::Clang;
  std::vector<std::string> flags = {"-O3", "-march=native"};
  int threads = 0;    ///< For parallel loops; 0 is one for each core.
  double seconds = 2; ///< Timing stops after about this long, if the interval is not tight before.
  bool verifyOnly = false; ///< Compare the results, and time nothing.
  /// One run that takes this many seconds counts as hung; 0 derives a limit from the amount of
  /// work.
  double patience = 0;

  // A workspace stores none of the rest.
  /// The command of a compiler, where it is not the usual one: "gcc-13".
  std::map<Compiler, std::string> programs;
  /// Other machines that build and run in place of this one. The first makes plans and timings, and
  /// the tuner uses them all.
  std::vector<std::shared_ptr<const Executor>> machines;
  /// Calls that were recorded in a whole program. A run at the sizes of one of them uses its data.
  std::shared_ptr<const Capture> capture;
};

/// The machine that builds and runs with these settings.
std::shared_ptr<const Executor> executorFor(const RunSettings& settings);

std::string toString(Compiler compiler); ///< "clang", "gcc"
/// "m = 20, n = 1000"
std::string toString(const Sizes& sizes);

} // namespace espalier
