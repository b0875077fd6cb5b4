#pragma once

// Talks to the program of runtime/driver.c.

#include "core/measure/odd_call.h"
#include "core/measure/places.h"
#include "core/measure/profile.h"
#include "core/measure/workload.h"
#include "core/model/cancel.h"
#include "core/target/executor.h"

#include <QStringList>

namespace espalier {

/// Kinds of random data, in the order in which they are tried.
enum class Flavour {
  Signed,
  Positive,
  Dominant, ///< Matrices are symmetric, with a diagonal that outweighs the rest of its row.
  Small,    ///< Positive, and each row sums to less than one.
};

/// A version of the region, built as a library.
struct Version {
  std::string name; ///< "the original code"
  std::string library;
  std::vector<std::string> failures; ///< Of its guard, as from traceTests.
};

/// The driver's process ended. The next call of Driver::prepare starts another.
class Crashed : public RunError {
public:
  using RunError::RunError;
};

/// The code called `exit` or `abort`.
class Ended : public Crashed {
public:
  Ended(const std::string& message, std::string way) : Crashed(message), how(std::move(way)) {}
  std::string how; ///< "ended the process with status 3"
};

/// The original went beyond arrays whose size only a run can tell.
class Outgrown : public Crashed {
public:
  Outgrown(const std::string& message, std::map<int, std::pair<long, long>> needed)
      : Crashed(message), reached(std::move(needed)) {}
  /// By place, the range of the first subscript that would have held it.
  std::map<int, std::pair<long, long>> reached;
};

/// A run passed its time limit, and was stopped.
class Hung : public RunError {
public:
  using RunError::RunError;
};

/// The results of a run, by element.
struct Census {
  long changed = 0;
  long nonFinite = 0; ///< Among those changed, like the next.
  long subnormal = 0;
};

class Driver {
public:
  /// The paths are on the executor's machine, where the driver may allocate `memory` bytes.
  Driver(const Executor& executor, std::string program, std::string glue, double memory,
         Cancel cancel)
      : executor_(executor), program_(std::move(program)), glue_(std::move(glue)), memory_(memory),
        cancel_(std::move(cancel)) {}

  /// Allocates the places and makes the input.
  void prepare(const std::vector<Place>& places, const Sizes& sizes, const Footprints& footprints,
               Flavour flavour, int seed, const OddCall& oddity);
  /// Changes the input to that of a captured call. `request` is from replayRequest.
  void replay(const std::string& request);
  /// The mean seconds of `repeats` runs, each on the input as it was before `keep`.
  double run(const Version& version, int threads, long repeats, double limit);
  /// Samples the runs from now on, which must be of the version that ran last, on as many threads.
  void startSampling(double interval);
  std::vector<StackSample> stopSampling();
  /// If the guard sent a call of the last run to the original loops: a sentence that says why.
  const std::optional<std::string>& fallback() const { return fallback_; }
  /// Takes the last run's results as the expected ones. Throws Crashed, or Outgrown, if it went
  /// out of bounds.
  Census keep();
  /// The first way in which the last run's results are not the expected ones.
  std::optional<std::string> compare(double tolerance);
  /// The functions that a version calls and that are defined nowhere. They do nothing.
  const std::set<std::string>& standIns() const { return standIns_; }

private:
  void start();
  /// The words of the reply. `subject` is who gets the blame for a crash.
  QStringList ask(const std::string& command, const std::string& subject, double limit);
  /// Throws the cause of the driver's end. `reply` is its last one, if it gave up by itself.
  [[noreturn]] void reportEnd(const std::string& subject, const std::string& reply,
                              const Ending& ending);
  std::string outOfBounds(const QStringList& reply) const;

  const Executor& executor_;
  std::string program_;
  std::string glue_;
  double memory_;
  Cancel cancel_;
  std::unique_ptr<Process> process_;
  std::string loaded_;
  std::vector<std::string> labels_;
  Sizes sizes_;
  std::optional<std::string> fallback_;
  std::set<std::string> standIns_;
};

/// " at n = 5", or nothing for a region without parameters.
std::string atSizes(const Sizes& sizes);

} // namespace espalier
