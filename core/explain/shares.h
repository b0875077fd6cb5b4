#pragma once

// From samples of a build to the loops and statements of its state.

#include "core/explain/explanation.h"
#include "core/measure/profile.h"
#include "core/search/planner/survey.h"

namespace espalier {

/// What a line of code is a part of.
struct LineRole {
  std::vector<LoopRef> loops;           ///< Around it, the outermost first.
  const Placement* placement = nullptr; ///< If it runs a statement.
};

/// It points into the survey.
struct Attribution {
  Shares shares;
  std::vector<LineRole> roles;      ///< For each shown line.
  std::vector<double> instructions; ///< The share of each, with what it calls.
  std::map<const Placement*, double> placements;
  /// For each outermost parallel loop, the part of its threads' time in which they have no work.
  std::map<LoopRef, double> idle;
};

/// Shares are of the time on the clock. The first thread's samples say how long each parallel loop
/// and each serial part takes. Within a parallel loop, the samples of all working threads divide
/// that time.
Attribution attribute(const planner::Survey& survey, const BuildProfile& profile);

/// The outermost of the loops that runs on threads.
std::optional<LoopRef> parallelAmong(const Tree& tree, const std::vector<LoopRef>& loops);
/// The outermost first.
std::vector<LoopRef> loopsAround(const Placement& placement);

} // namespace espalier
