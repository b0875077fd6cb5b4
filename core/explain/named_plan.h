#pragma once

// A plan as the history keeps it. Plain data.

#include <string>
#include <vector>

namespace espalier {

/// Steps in a row that serve one purpose.
struct PlanStage {
  int steps = 0;
  std::string title;  ///< "Cache tiles for S1"
  std::string reason; ///< A sentence.
  double seconds = 0; ///< Of the state after it; 0 if that was not timed.
  std::string whyUntimed;
};

struct NamedPlan {
  std::string name;               ///< "optimize"
  std::vector<std::string> notes; ///< As in Plan.
  std::vector<PlanStage> stages;
  /// The seconds before its first stage, taken with those of the stages; 0 if they were not timed.
  double baseline = 0;
  std::string conditions; ///< The sizes and the machine of those times.

  int steps() const;
  /// The time before a stage over the time after it; 0 if either is not known.
  double gainOf(std::size_t stage) const;
  void forgetTimes();
};

} // namespace espalier
