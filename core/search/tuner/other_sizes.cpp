#include "core/search/tuner/other_sizes.h"

#include "core/measure/workload.h"

#include <cmath>

namespace espalier::tuner {

bool allows(const State& state, const Sizes& sizes) {
  return !fixedAt(state.program->context, sizes).is_empty();
}

OtherSizes::OtherSizes(const Bench::Setup& setup, const std::vector<SizeSet>& sets,
                       const Runnable& original, const Runnable& start, double limit, double effort)
    : effort_(effort) {
  for (const SizeSet& wanted : sets) {
    Bench::Setup own = setup;
    own.settings.sizes = wanted.sizes;
    Track& track = tracks_.emplace_back(own);
    Set set{wanted.weight, track.full(), track.full()};
    std::optional<double> seconds = track.time(original, set.timed, limit, effort);
    for (int reductions = 1; !seconds; ++reductions) {
      // Constant bounds cannot be reduced, so the limit gives way too.
      set.timed = track.reduced(track.shareAt(set.timed) / 8);
      seconds = track.time(original, set.timed, limit * std::pow(2, reductions - 1), effort);
    }
    set.original = *seconds;
    set.start = start.version.library == original.version.library
                    ? set.original
                    : track.time(start, set.timed, 4 * (limit + set.original), effort)
                          .value_or(4 * (limit + set.original));
    sets_.push_back(set);
  }
}

double OtherSizes::factorFor(const State& state, const Runnable& code) {
  constexpr double hopeless = 3;
  double factor = 1;
  for (auto track = tracks_.begin(); const Set& set : sets_) {
    const std::optional<double> seconds =
        allows(state, set.timed) ? track->time(code, set.timed, hopeless * set.start, effort_)
                                 : set.original;
    if (!seconds)
      return HUGE_VAL;
    factor *= std::pow(*seconds / set.start, set.weight);
    ++track;
  }
  return factor;
}

double OtherSizes::originalSeconds() const {
  double seconds = 0;
  for (const Set& set : sets_)
    seconds += set.original;
  return seconds;
}

} // namespace espalier::tuner
