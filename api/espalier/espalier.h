#pragma once

// Espalier's public interface. Link the CMake target Espalier::Espalier.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace espalier::api {

/// What every call throws on bad input. The message names the thing, the cause and the way on.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// What a call throws if Schedule::cancel() stopped it.
class Cancelled : public Error {
public:
  using Error::Error;
};

struct LoadOptions {
  /// Contents to use in place of the file's, which then need not exist. Not for a workspace.
  std::optional<std::string> text;
  std::vector<std::string> flags; ///< For the C compiler: -I, -D, ...
  bool viaIr = false;             ///< Compile C or C++ to LLVM IR, and load that.
  /// Which region: by default the first under `#pragma scop`, else the deepest nest.
  std::optional<std::string> function;
  std::optional<int> region; ///< From 0, within the function if one is named.
  double timeLimit = 10;     ///< Seconds for one analysis.
  int line = 0;              ///< If not 0, the region is the one loop nest that holds this line.
};

struct Verdict {
  enum class Kind {
    Legal,     ///< Every dependence is kept, for all values of the parameters.
    Illegal,   ///< Some dependence is broken.
    Unknown,   ///< The time limit passed.
    Unchecked, ///< The input has no accesses or dependences.
  };
  Kind kind = Kind::Legal;
  std::string reason;    ///< Why it is not legal, with the witness.
  std::string legalWhen; ///< If illegal: the parameter values that would make it legal, or "false".
  /// For an illegal step: up to three lists of legal steps, each of which replaces it.
  std::vector<std::vector<std::string>> repairs;
  /// For an automatic step: sentences on what its plan chose, and why.
  std::vector<std::string> notes;

  bool refused() const { return kind == Kind::Illegal || kind == Kind::Unknown; }
};

/// What is not set keeps the value that a workspace saved, or else its default.
struct RunOptions {
  std::map<std::string, long> sizes;             ///< Parameters that are not set are chosen.
  std::map<std::string, std::string> contents;   ///< Of arrays, as C expressions of i, j, k, ...
  std::optional<std::string> compiler;           ///< "clang" (the default) or "gcc".
  std::optional<std::vector<std::string>> flags; ///< By default -O3 -march=native.
  std::optional<int> threads;                    ///< By default one for each core.
  std::optional<double> seconds;                 ///< About how long to time; by default 2.
  bool verifyOnly = false;
  /// Told what measure() is doing, and how far it is from 0 to 1. It is called on the schedule's
  /// own thread, and may call only cancel().
  std::function<void(const std::string& activity, double fraction)> progress;
  /// The lengths of arrays whose size neither their declarations nor the loops tell.
  std::map<std::string, long> extents;
};

/// Code that is not verified is not timed, and its times are 0.
struct Measurement {
  bool verified = false;
  std::string verification; ///< What was compared, or the first element that differs.
  std::map<std::string, long> sizes;
  int threads = 1;
  std::string machine;        ///< Processor, compiler and flags.
  double originalSeconds = 0; ///< Medians.
  double transformedSeconds = 0;
  double speedup = 0;
  double speedupLow = 0; ///< Its 95% confidence interval.
  double speedupHigh = 0;
};

/// One region of a file, and the steps that were applied to it.
///
/// Calls block. Any thread may make them, one at a time; different schedules work in parallel. A
/// call that throws changes nothing.
class Schedule {
public:
  /// Loads C, LLVM IR, isl text, or a workspace with its current steps. Runs none of its code.
  explicit Schedule(const std::string& path, const LoadOptions& options = {});
  Schedule(Schedule&& other) noexcept;
  Schedule& operator=(Schedule&& other) noexcept;
  ~Schedule();

  /// Sets the threads, sizes, compiler and flags that automatic steps plan for. They are also the
  /// defaults of measure(), and an exported workspace has them.
  void configure(const RunOptions& options);

  /// Judges a step such as "tile i 32 32", and takes it unless it is refused and not forced. An
  /// automatic step such as "optimize" is taken as the plain steps of its plan, all or none.
  /// Throws if it is misspelt, or does not apply to its target.
  Verdict apply(const std::string& step, bool force = false);
  /// Takes back the last step, if there is one; of an automatic step, its whole plan.
  void undo();
  /// The plain steps that lead to the schedule as it stands.
  const std::vector<std::string>& steps() const;

  /// Reads the source again, from `text` or else from its file. The steps follow their loops. Those
  /// that no longer apply or are newly refused leave steps(), and come back with a later reload
  /// after which they pass, unless the schedule was changed in between.
  void reload(const std::optional<std::string>& text = {});
  /// Makes the call in progress throw Cancelled soon. Another thread may call this at any time.
  void cancel();

  /// Of the schedule as it stands.
  Verdict verdict() const;
  /// The loops as C.
  std::string code() const;
  /// What `espalier export --format` writes: "source", "c", "llvm", "isl", "svg", ... Throws if the
  /// schedule is refused and not forced.
  std::string exportAs(const std::string& format, bool force = false) const;
  /// Builds and runs the original and the transformed code in a child process, compares their
  /// results, and times both. An exported report or workspace lists the timing. Throws if the code
  /// does not build or run.
  Measurement measure(const RunOptions& options = {}) const;

private:
  class Implementation;
  std::unique_ptr<Implementation> self_;
};

} // namespace espalier::api
