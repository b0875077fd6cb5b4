#pragma once

#include "core/engine/engine.h"
#include "core/measure/measurement.h"
#include "core/sweep/sweep_pattern.h"

namespace espalier {

struct SweepPoint {
  enum class Outcome { Waiting, Timed, TooSlow, Illegal, Unknown, NotApplicable, Failed };

  std::vector<long> values; ///< One for each axis.
  Steps steps;              ///< The pattern's at these values; plain ones, if they apply.
  Outcome outcome = Outcome::Waiting;
  double seconds = 0; ///< The shortest run; if it was too slow, the time at which it was cut off.
  std::string reason; ///< Why it was not run, or failed.
};

/// A sweep, finished or not. Plain data.
struct SweepResult {
  std::vector<SweepAxis> axes;
  std::vector<SweepPoint> points; ///< As SweepPattern::points orders them.
  double baseline = 0;            ///< Seconds without the pattern's steps; 0 until it is timed.
  int runs = 0;                   ///< Of each point.
  Sizes sizes;

  /// The fastest point so far, or null.
  const SweepPoint* best() const;
};

/// "timed", "too slow", "illegal", ...
std::string toString(SweepPoint::Outcome outcome);

using SweepProgress =
    std::function<void(const SweepResult& soFar, const std::string& activity, double fraction)>;

/// Judges the state after `before` and the pattern's steps at each point, and then times those that
/// are not refused, on the same sizes and data. It compares no results. `progress` is called on
/// this thread. A point that fails is a result; otherwise it throws as measureState does.
SweepResult sweepSteps(Engine& engine, const Steps& before, const SweepPattern& pattern,
                       const RunSettings& settings, const SweepProgress& progress = {},
                       const Cancel& cancel = {});

} // namespace espalier
