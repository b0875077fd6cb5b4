#pragma once

#include "core/legality/verdict.h"
#include "core/measure/staged_check.h"
#include "core/measure/timer.h"

namespace espalier {

/// Verifies and times states of one region, on the same sizes and data.
///
/// It keeps the original's builds and one child process, so each further state costs only its own
/// builds and runs. It belongs to the thread of its states, and stays usable after any exception.
/// Code that does not build, crashes or hangs throws RunError.
class Bench {
public:
  using Setup = BenchSetup;
  /// Any bench of the region with the same compiler and executor runs it.
  using Runnable = espalier::Runnable;

  /// Builds nothing yet. Throws Error if the region cannot run, or the settings do not fit it.
  explicit Bench(Setup setup);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  /// Sizes that are set, and estimates for the others. Builds and runs nothing.
  Sizes proposedSizes() const { return data_.proposedSizes(); }
  /// The sizes that are timed. If some are open, this runs the original to choose them.
  Sizes timedSizes() { return data_.timedTrial().sizes; }
  const Sizer& sizer() const { return data_.sizer(); }

  /// Compares the state's results with the original's, and if they match, times both. The sizes of
  /// the verdict's witness are tried first.
  Measurement measure(const State& state, const Verdict& verdict);

  /// Samples the very build that `measure` has just timed.
  BuildProfile profileMeasured();
  /// The same for the original. Where the input has no C of its own to show, this builds and
  /// samples the code of the original tree.
  BuildProfile profileOriginal();
  const Target& target() const { return builder_.target(); }

  /// For C++, after `measure` has verified the state. See checkStaged.
  void checkExport(const StagedFiles& files, const State& state, Measurement& result);

  Runnable buildForTiming(const State& state) { return builder_.single(state, Purpose::Time); }
  Runnable original() { return {builder_.timedOriginal(), builder_.threadsOfOriginal()}; }
  /// For searches: the shortest of `runs` runs in seconds, from one build and without comparing
  /// results. Empty if a run takes more than `limit`. Throws RunError if the guard falls back.
  std::optional<double> quickTime(const Runnable& code, int runs, double limit) {
    return timer_.shortest(code, runs, limit);
  }
  std::optional<double> quickTime(const State& state, int runs, double limit) {
    return quickTime(buildForTiming(state), runs, limit);
  }

private:
  void report(const std::string& activity, double fraction) const;
  BuildProfile disassembled(const Runnable& code, BuildLines lines) const;

  Setup setup_;
  Progress listener_;   ///< The caller's. The parts report to it through `report`.
  std::string preview_; ///< A first timing, which precedes each report until the real ones come.
  Builder builder_;
  TestData data_;
  Timer timer_;
  std::optional<std::pair<Runnable, BuildProfile>> measured_; ///< Still without samples.
};

} // namespace espalier
