#pragma once

// Steps in which ranges stand for numbers: "tile i 8..64*2 16,48".

#include "core/engine/views.h"

namespace espalier {

/// The values of one range.
struct SweepAxis {
  std::string name; ///< The words before it, with earlier ranges as "…": "tile i …".
  std::vector<long> values;
};

class SweepPattern {
public:
  /// Throws Error unless the steps hold one or two ranges, with a bearable number of points.
  explicit SweepPattern(const Steps& steps);

  const std::vector<SweepAxis>& axes() const { return axes_; }
  /// Every choice of a value from each axis; the last axis varies fastest.
  std::vector<std::vector<long>> points() const;
  Steps stepsAt(const std::vector<long>& point) const;

private:
  struct Place {
    std::size_t step = 0;
    std::size_t start = 0;
    std::size_t length = 0;
  };

  Steps steps_;
  std::vector<SweepAxis> axes_;
  std::vector<Place> places_; ///< One for each axis.
};

/// The step with a range around each of its first two numbers; empty if it has none.
std::string withRanges(const std::string& step);

} // namespace espalier
