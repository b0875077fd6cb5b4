#pragma once

// Espalier's public interface. Link the CMake target Espalier::Espalier.

#include "kernel.h"
#include "results.h"
#include "views.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier::api {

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
  /// Asked many times a second, on the calling thread, while the loading or any later call waits.
  /// If it says yes, that call is cancelled. It must not throw.
  std::function<bool()> interrupted;
};

/// The regions of a file, and why its other loops are in none. It ignores the options `function`
/// and `region`, and a file without regions is no error.
FileContents scan(const std::string& path, const LoadOptions& options = {});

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
  /// Commands such as "ssh node7", to build and run on other machines. Only tune() uses more than
  /// the first. An empty list stands for this machine.
  std::optional<std::vector<std::string>> launchers;
  std::optional<double> patience; ///< Seconds after which one run counts as hung.
};

struct TuneOptions {
  RunOptions run;
  double budget = 60; ///< Seconds for the search and the last measurement.
  unsigned seed = 1;
  bool reassociate = false; ///< Allow steps that reorder floating-point sums.
  /// If there are any, each is laid over the sizes of `run`, and one recipe is sought for all.
  std::vector<std::map<std::string, long>> sizeSets;
  /// Called as the search goes on, on the schedule's own thread. It may call only cancel(). If it
  /// returns true, the search ends soon with its best so far.
  std::function<bool(const TuneProgress&)> callback;
};

struct CompileOptions {
  RunOptions run;     ///< Its compiler, flags and threads count.
  bool force = false; ///< Compile a refused schedule too.
  /// Where subscripts depend on data, each call first runs the original loops with a test on every
  /// access, and undoes them. That takes longer than the original does.
  bool checkIndices = true;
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

  /// A schedule with the same steps and settings, that goes on by itself. It reads no file.
  Schedule copy() const;

  /// Sets the threads, sizes, compiler and flags that automatic steps plan for. They are also the
  /// defaults of measure(), and an exported workspace has them.
  void configure(const RunOptions& options);

  /// Judges a step such as "tile i 32 32", and takes it unless it is refused and not forced. An
  /// automatic step such as "optimize" is taken as the plain steps of its plan, all or none.
  /// Steps that are joined by semicolons are taken in turn, until one is refused.
  /// Throws if it is misspelt, or does not apply to its target.
  Verdict apply(const std::string& step, bool force = false);
  /// The verdict that apply() would give, without the repairs. Takes no step.
  Verdict check(const std::string& step) const;
  /// Takes back the last step, if there is one; of an automatic step, its whole plan.
  void undo();
  /// The plain steps that lead to the schedule as it stands.
  const std::vector<std::string>& steps() const;
  /// A copy of those, which may be asked for while another thread makes a call.
  std::vector<std::string> recipe() const;

  /// Reads the source again, from `text` or else from its file. The steps follow their loops. Those
  /// that no longer apply or are newly refused leave steps(), and come back with a later reload
  /// after which they pass, unless the schedule was changed in between.
  void reload(const std::optional<std::string>& text = {});
  /// Makes the call in progress throw Cancelled soon. Another thread may call this at any time.
  void cancel();

  /// The region that was loaded.
  Region region() const;
  /// All regions and rejected loops of its file.
  FileContents contents() const;

  /// Of the schedule as it stands, like all that follows.
  Verdict verdict() const;
  /// The loops and statements, under a node of the type "region".
  TreeNode tree() const;
  /// isl's nodes, from the domain down. A band's children start with its loops.
  TreeNode islTree() const;
  Model model() const;
  std::vector<Dependence> dependences() const;
  /// What is worth doing to a loop, the best first.
  std::vector<Suggestion> suggestions(const std::string& loop) const;
  /// The loops as C.
  std::string code() const;
  /// What `espalier export --format` writes: "source", "c", "llvm", "isl", "svg", ... Throws if the
  /// schedule is refused and not forced.
  std::string exportAs(const std::string& format, bool force = false) const;
  /// The same into a file, which is replaced atomically. Throws if it is a file that was read,
  /// unless the format is that file's own.
  void exportTo(const std::string& path, const std::string& format, bool force = false) const;
  /// As SVG: "space", "original", "tree", "raw-tree", "memory" or "cache".
  std::string figure(const std::string& name, const std::map<std::string, long>& sizes = {}) const;

  /// Builds and runs the original and the transformed code in a child process, compares their
  /// results, and times both. An exported report or workspace lists the timing. Throws if the code
  /// does not build or run.
  Measurement measure(const RunOptions& options = {}) const;
  /// Times other steps that could follow, and takes the best if it is verified. One undo() takes
  /// them all back.
  Tuning tune(const TuneOptions& options = {});
  /// Builds the "c" export, and loads it into this process. Throws if the schedule is refused and
  /// not forced, or if the region has variables other than numbers and arrays of numbers.
  Kernel compile(const CompileOptions& options = {}) const;

private:
  class Implementation;
  explicit Schedule(std::unique_ptr<Implementation> self);

  std::unique_ptr<Implementation> self_;
};

} // namespace espalier::api
