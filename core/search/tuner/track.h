#pragma once

#include "core/measure/bench.h"

namespace espalier::tuner {

/// Times builds of one region, at its full sizes or at smaller ones.
class Track {
public:
  /// Builds the original, and runs it if some sizes are left to choose.
  explicit Track(const Bench::Setup& setup);

  const Sizes& full() const { return full_; }
  /// Sizes with about this share of the full sizes' work, or as near as the region allows.
  Sizes reduced(double share) const;
  /// The work at these sizes, as a share of that at the full ones.
  double shareAt(const Sizes& sizes) const;
  double instances() const { return instances_; }

  Bench::Runnable build(const State& state) { return main_.buildForTiming(state); }
  /// The shortest of as many runs as fit in `effort` seconds. None if that is beyond `limit`.
  std::optional<double> time(const Bench::Runnable& code, const Sizes& sizes, double limit,
                             double effort);

private:
  Bench& benchAt(const Sizes& sizes);

  Bench::Setup setup_;
  Bench main_;
  Sizes full_;
  double instances_ = 1;
  std::optional<Bench> smaller_;
};

} // namespace espalier::tuner
