#pragma once

#include "core/legality/verdict.h"
#include "core/measure/build_plan.h"
#include "core/measure/driver.h"
#include "core/measure/sizer.h"
#include "core/model/state.h"

namespace espalier {

/// Verifies and times states of one region, on the same sizes and data.
///
/// It keeps the original's builds and one child process, so each further state costs only its own
/// builds and runs. It belongs to the thread of its states, and stays usable after any exception.
/// Code that does not build, crashes or hangs throws RunError.
class Bench {
public:
  struct Setup {
    const Input& input; ///< Must outlive the bench.
    State original;
    std::shared_ptr<const Program> assumed; ///< Sizes satisfy its assumptions.
    RunSettings settings;
    double timeLimit = 10; ///< For one analysis.
    Progress progress;
    Cancel cancel;
  };

  /// Builds nothing yet. Throws Error if the region cannot run, or the settings do not fit it.
  explicit Bench(Setup setup);

  /// Sizes that are set, and estimates for the others. Builds and runs nothing.
  Sizes proposedSizes() const;

  /// Compares the state's results with the original's, and if they match, times both. The sizes of
  /// the verdict's witness are tried first.
  Measurement measure(const State& state, const Verdict& verdict);

  /// For searches: the shortest of `runs` runs in seconds, from one build and without comparing
  /// results. Empty if a run takes more than `limit`.
  std::optional<double> quickTime(const State& state, int runs, double limit);

  /// A state that is built for timing. Any bench of the region with the same compiler runs it.
  struct Runnable {
    Version version;
    int threads = 1;
  };
  Runnable buildForTiming(const State& state);
  std::optional<double> quickTime(const Runnable& code, int runs, double limit);

  /// The sizes that are timed. If some are open, this runs the original to choose them.
  Sizes timedSizes();
  const Sizer& sizer() const { return *sizer_; }

private:
  /// One set of sizes, with the data that suits it.
  struct Trial {
    Sizes sizes;
    Footprints footprints;
    double limit = 0; ///< For one run.
    Flavour flavour = Flavour::Signed;
    int seed = 0;
    Census census;
  };

  Trial trialAt(const Sizes& sizes, int seed) const;
  static void requireRoom(const Trial& trial);
  void prepare(const Trial& trial);
  void analyse(const std::function<void()>& work) const;
  void report(const std::string& activity, double fraction) const;
  Listing codeOf(const State& state) const;
  std::vector<Built> buildWith(const std::vector<BuildJob>& jobs);
  BuildJob originalJob(Purpose purpose) const;
  int threadsFor(const Listing& code) const;

  // bench_verify.cpp
  bool verify(const State& state, const Verdict& verdict, const Version& version, int threads,
              Measurement& result);
  std::vector<Trial> smallTrials(const State& state, const Verdict& verdict) const;
  void runOriginal(Trial& trial);
  void runOriginalOnSuitableData(Trial& trial);
  std::optional<std::string> check(const Trial& trial, const Version& version, int threads,
                                   double tolerance);
  std::optional<std::string> checkOtherOrder(const State& state, std::vector<Trial> trials,
                                             double tolerance);
  std::vector<std::string> notesOn(const Trial& trial, double tolerance,
                                   const Verdict& verdict) const;

  // bench_time.cpp
  Trial& timedTrial();
  long calibrate();
  /// Makes the timed input, and returns the seconds of a first run on it.
  double loadTimedData(const Runnable& code, double limit);
  /// Times one short run of each version, to show while the full size is being verified.
  std::string firstTiming(const Version& version, int threads);
  void time(const Version& version, Measurement& result);

  Setup setup_;
  BuildPlan plan_;
  std::optional<Sizer> sizer_;
  std::vector<Place> places_;
  std::optional<Driver> driver_;
  Version strictOriginal_;
  Version fastOriginal_;
  std::string machine_;
  std::optional<Trial> timed_;
  Flavour likelyFlavour_ = Flavour::Signed; ///< What suited the largest small trial.
  std::function<std::string()> glimpse_;    ///< Gives the first timing, if one is wanted.
  std::string shownTiming_;                 ///< Follows each report until the real ones come.
  bool timedDataSuits_ = false;             ///< The kind of data at the timed sizes is settled.
  bool holdsTimedData_ = false;             ///< The driver is ready to run at the timed sizes.
};

} // namespace espalier
