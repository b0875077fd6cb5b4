#pragma once

// What a run is asked to do, and what it found. Plain data.

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace espalier {

using Sizes = std::map<std::string, long>;

/// Told what is being done, and how far it is from 0 to 1, on the thread that does the work.
using Progress = std::function<void(const std::string& activity, double fraction)>;

enum class Compiler { Clang, Gcc };

struct RunSettings {
  Sizes sizes; ///< Parameters that the user set; the others are chosen.
  /// Arrays whose contents the user set, as C expressions of the subscripts i, j, k, ...
  std::map<std::string, std::string> contents;
  Compiler compiler = Compiler::Clang;
  std::vector<std::string> flags = {"-O3", "-march=native"};
  int threads = 0;    ///< For parallel loops; 0 is one for each core.
  double seconds = 2; ///< Timing stops after about this long, if the interval is not tight before.
  bool verifyOnly = false; ///< Compare the results, and time nothing.
  /// One run that takes this many seconds counts as hung; 0 derives a limit from the amount of
  /// work.
  double patience = 0;
};

/// Times of one version, in seconds.
struct Timing {
  double median = 0;
  double low = 0; ///< The first and third quartiles.
  double high = 0;
  int runs = 0;
  double gflops = 0; ///< 0 if the operations cannot be counted.
};

/// What the compiler said about vectorising a loop.
struct Remark {
  std::string loop; ///< As in CodeLine::loop.
  int line = 0;     ///< A position in Listing::lines.
  bool vectorised = false;
  std::string text;
};

struct Measurement {
  bool verified = false;
  /// What was compared with what, or the first element that differs, or why nothing could be
  /// compared.
  std::string verification;
  std::vector<std::string> notes; ///< Such as special data or a tolerance.

  Sizes sizes; ///< Those that were timed.
  int threads = 1;
  std::string machine; ///< Processor, compiler and flags.
  Timing original;
  Timing transformed;
  double speedup = 0;
  double speedupLow = 0; ///< Its 95% confidence interval.
  double speedupHigh = 0;
  std::vector<Remark> remarks;

  bool measurable() const { return speedupLow > 1 || speedupHigh < 1; }
};

std::string toString(Compiler compiler); ///< "clang", "gcc"
/// "m = 20, n = 1000"
std::string toString(const Sizes& sizes);
/// "812 ms"
std::string formatSeconds(double seconds);
/// "3.0 times faster (2.9 to 3.1)", or "no measurable difference (0.98 to 1.03)".
std::string describeSpeedup(const Measurement& measurement);

} // namespace espalier
