#pragma once

#include "core/project/compilations.h"

namespace espalier {

/// A nest is hot, and worth capturing and tuning, if it loads, has this share of the time, and is
/// among so many such nests.
inline constexpr double hotShare = 0.02;
inline constexpr std::size_t mostHotNests = 24;

/// The positions of the hot nests.
std::vector<std::size_t> hotNests(const Profile& profile);

/// Builds, samples and watches a copy of a project. Its functions block, belong on a thread with a
/// large stack, and throw Error or Cancelled.
class Profiler {
public:
  /// Makes the copy. `here` is from launchExecutor, and holds the captured calls while it lives.
  Profiler(Project project, const std::shared_ptr<const Executor>& here, Progress progress,
           const Cancel& cancel);

  ProjectCopy& copy() { return copy_; }

  Profile rank();
  /// Gives the hot nests of `rank` their captured calls. The copy's next build removes the probes.
  void capture(Profile& profile);

private:
  Project project_;
  Progress progress_;
  ProjectCopy copy_;
  Compilations compilations_;
};

/// "loads", with what was captured, or why the nest does not load.
std::string describeLoading(const Nest& nest);

/// Saves a loaded nest as the workspace "RANK-FUNCTION.espalier" in `folder`, with its calls beside
/// it. Returns its path. Throws Error.
std::string saveNest(const Nest& nest, std::size_t position, const std::string& folder);

} // namespace espalier
