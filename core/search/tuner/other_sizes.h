#pragma once

#include "core/search/tuner/track.h"
#include "core/search/tuning.h"

#include <list>

namespace espalier::tuner {

/// Whether the state's new loops run at these sizes, and not the original.
bool allows(const State& state, const Sizes& sizes);

/// The sets of sizes besides the first. A candidate counts by the weighted geometric mean of its
/// times at all sets.
class OtherSizes {
public:
  /// `setup` has what all sets share, and the weights of `sets` are relative to the first's. Each
  /// run is to take at most `limit` seconds, so a set may be timed at smaller sizes.
  OtherSizes(const Bench::Setup& setup, const std::vector<SizeSet>& sets, const Runnable& original,
             const Runnable& start, double limit, double effort);

  /// What a time at the first set must be multiplied by to account for these: 1 for the starting
  /// point, and infinite for code that is hopeless at one of them.
  double factorFor(const State& state, const Runnable& code);
  /// For one run of the original at each.
  double originalSeconds() const;

  struct Set {
    double weight = 1;
    Sizes full; ///< With a value for each parameter.
    Sizes timed;
    double original = 0; ///< Seconds.
    double start = 0;
  };
  const std::vector<Set>& sets() const { return sets_; }

private:
  std::vector<Set> sets_;
  std::list<Track> tracks_;
  double effort_;
};

} // namespace espalier::tuner
