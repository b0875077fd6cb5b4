#pragma once

// What to compile for a run: the driver, the region's glue, and each version as a shared library.

#include "core/load/input.h"
#include "core/lower/lower.h"
#include "core/measure/build_job.h"
#include "core/measure/places.h"
#include "core/print/listing.h"

namespace espalier {

enum class Purpose {
  Verify, ///< Every operation is rounded as written, and integers wrap.
  Time,   ///< With the user's flags alone.
  Trap,   ///< An overflow or a use of a null pointer ends the process.
};

/// A state's code as an export has it, with its guard, in a function that the driver can call.
struct RunCode {
  Listing file;
  Listing shown; ///< Its loops, as the code pane has them.
  bool threads = false;
  bool openMp = false;
  bool comparableOnThreads = true; ///< Several threads give the results that one does.
  bool callsOriginal = false;      ///< Where its guard fails it calls the original, which is IR.
  /// It or the original has OpenMP pragmas, but its guard lets the new loops run only in a build
  /// without OpenMP.
  bool pragmasOff = false;
  std::vector<std::string> failures; ///< Of its guard, as from traceTests.
  std::vector<std::pair<std::string, std::string>> untestable; ///< As in RunTimeGuard.
};

class BuildPlan {
public:
  /// The first two must outlive the plan. Throws Error if the compiler cannot build this input.
  BuildPlan(const Input& input, const State& original, Target target);

  /// Works with isl, so it belongs under a time limit.
  RunCode codeOf(const State& state) const;
  /// The user's own C. isl text has none, so there it is the code of the original tree.
  RunCode originalCode() const;

  /// Whether the original is timed with its own directives, on several threads.
  bool originalHasThreads() const;

  BuildJob driver() const;
  BuildJob glue(const std::vector<Place>& places) const;
  BuildJob original(const RunCode& code, Purpose purpose) const;
  BuildJob generated(const RunCode& code, Purpose purpose) const;
  /// A library of `text` in the place of the user's C++ file, as in StagedFiles.
  BuildJob cxxFile(const std::string& what, const std::string& prologue,
                   const std::string& text) const;

private:
  /// A library of `code`, placed where it sees all that the region sees.
  BuildJob library(const std::string& what, const std::string& code,
                   const std::vector<std::string>& flags) const;
  /// The same with the code in the generatedFile, so that its lines keep their numbers.
  BuildJob libraryOf(const std::string& what, const RunCode& code,
                     const std::vector<std::string>& flags) const;
  void addUserFiles(BuildJob& job, const StoredFile& unit) const;
  void addModule(BuildJob& job, Purpose purpose) const;
  std::vector<std::string> flagsFor(Purpose purpose) const;
  code::Block fallback() const;
  bool excludesOpenMp(const std::vector<std::string>& conditions) const;
  bool originalExcludesOpenMp() const;
  RunCode callable(Lowered code, const code::Block& fallback) const;

  const Input& input_;
  const State& original_;
  const RegionDescription& region_;
  Target target_;
};

} // namespace espalier
