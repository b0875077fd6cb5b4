#pragma once

#include "core/measure/measurement.h"

namespace espalier {

/// The median and quartiles of at least one time.
Timing summarise(const std::vector<double>& seconds);

struct Speedup {
  double value = 0; ///< The ratio of the medians.
  double low = 0;   ///< Its 95% confidence interval.
  double high = 0;
  bool tight = false; ///< More runs would not narrow the interval.
};

/// From at least two pairs of runs; the two of a pair ran one after the other.
Speedup compareTimes(const std::vector<double>& original, const std::vector<double>& transformed);

} // namespace espalier
