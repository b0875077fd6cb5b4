#pragma once

// What a run found. Plain data.

#include "core/target/run_settings.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace espalier {

struct Explanation;

/// Told what is being done, and how far it is from 0 to 1, on the thread that does the work.
using Progress = std::function<void(const std::string& activity, double fraction)>;

/// Times of one version, in seconds.
struct Timing {
  double median = 0;
  double low = 0; ///< The first and third quartiles.
  double high = 0;
  int runs = 0;
  double gflops = 0; ///< 0 if the operations cannot be counted.
};

/// Whether the instructions of a loop work on vectors.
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
  /// Where the time goes, and what bounds it. Null unless explainState made the measurement.
  std::shared_ptr<const Explanation> explanation;

  bool measurable() const { return speedupLow > 1 || speedupHigh < 1; }
};

/// "812 ms"
std::string formatSeconds(double seconds);
/// "480 KB"
std::string formatBytes(double bytes);
/// "3.0 times faster (2.9 to 3.1)", or "no measurable difference (0.98 to 1.03)".
std::string describeSpeedup(const Measurement& measurement);

} // namespace espalier
