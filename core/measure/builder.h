#pragma once

#include "core/measure/bench_setup.h"
#include "core/measure/build_plan.h"
#include "core/measure/driver.h"
#include "core/target/target.h"

namespace espalier {

/// A version of the region that is ready to run.
struct Runnable {
  Version version;
  int threads = 1;
};

/// The two builds of a state.
struct StateBuilds {
  Runnable strict;  ///< Every operation is rounded as written. Parallel loops have several threads.
  Runnable timed;   ///< With the user's flags alone.
  BuildLines lines; ///< Of the timed build.
  bool pragmasOff = false; ///< As in RunCode, like the next.
  std::vector<std::pair<std::string, std::string>> untestable;
};

/// Builds the states of one region, its original, and the driver that runs them.
class Builder {
public:
  /// What the runs of all states need.
  struct Shared {
    std::string driver;
    std::string glue;
    Version strictOriginal;
  };

  /// Builds nothing yet. Throws Error if the compiler cannot build this input.
  explicit Builder(const BenchSetup& setup);

  const Target& target() const { return target_; }

  const Shared& shared();
  const Version& timedOriginal();
  /// As from ownLinesOf, for that build.
  std::vector<int> linesOfOriginal() const;
  /// The number of threads on which the original is timed.
  int threadsOfOriginal() const { return plan_.originalHasThreads() ? target_.threads : 1; }
  /// A build that crashes on a call that C does not define.
  Version trappingOriginal();
  StateBuilds both(const State& state);
  Runnable single(const State& state, Purpose purpose);
  /// The path of a library, as from BuildPlan::cxxFile. Throws RunError, which names it `what`.
  std::string cxx(const std::string& what, const std::string& prologue, const std::string& text);

private:
  RunCode codeOf(const State& state) const;
  BuildJob originalJob(Purpose purpose) const;
  int threadsFor(const RunCode& code) const { return code.threads ? target_.threads : 1; }
  /// The first call also builds what is shared, at the same time as `jobs`.
  std::vector<Built> buildWithShared(const std::vector<BuildJob>& jobs);

  const BenchSetup& setup_;
  Target target_;
  BuildPlan plan_;
  std::optional<Shared> shared_;
  std::optional<Version> timedOriginal_;
};

} // namespace espalier
