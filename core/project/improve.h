#pragma once

// From a project to a patch that makes it faster.

#include "core/project/project.h"

namespace espalier {

struct ImproveSettings {
  double budget = 120; ///< Seconds for tuning all the nests. Whole builds and runs come on top.
  /// Steps may reorder floating-point sums. They always may in a file whose flags allow that.
  bool reassociate = false;
  /// As in RunSettings. The first also builds and times the whole program.
  std::vector<std::shared_ptr<const Executor>> machines;
};

/// What became of one nest.
struct NestOutcome {
  Steps recipe;                       ///< The best that was found, kept or not.
  std::optional<Measurement> alone;   ///< The nest with that recipe, on its captured calls.
  std::optional<Measurement> inWhole; ///< The whole program, without and with this change.
  bool kept = false;
  std::string reason; ///< Why it was left alone.
};

struct Improvement {
  Profile profile;
  std::vector<NestOutcome> outcomes; ///< One for each nest.
  std::string patch;                 ///< Of the changes that were kept, each of which was checked.
  std::optional<Measurement> whole;  ///< The original program beside the patched one.
  std::string check;                 ///< What a change had to pass, as a sentence.
  std::string interruption;          ///< Why the work ended early, if it did.
};

/// Profiles the project and tunes its hot nests one by one. A change is kept if the whole program
/// passes its check with it, and is measurably faster. `onPatch` is given the patch whenever that
/// changes. Once there is a profile, a request to cancel or a lost connection only ends the work,
/// and the result holds what was done. Belongs on a thread with a large stack. Throws Error.
Improvement improveProject(const Project& project, const ImproveSettings& settings,
                           const std::function<void(const std::string& patch)>& onPatch,
                           const Progress& progress, const Cancel& cancel);

} // namespace espalier
