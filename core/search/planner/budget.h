#pragma once

#include "core/measure/measurement.h"
#include "core/model/cancel.h"
#include "core/steps/call.h"

#include <chrono>
#include <cmath>

namespace espalier::planner {

class Stage;

/// The time for one plan. A step that would take too much of it counts as illegal, and so does each
/// new step once it has run out. The rules then back out as they do from any illegal step, so the
/// plan is whole. Without a limit, it only reports progress.
class Budget {
public:
  explicit Budget(double seconds = HUGE_VAL, Cancel cancel = {}, Progress progress = {})
      : seconds_(seconds), cancel_(std::move(cancel)), progress_(std::move(progress)) {}

  /// Starts the clock and runs the rules. If they overrun even so, they are stopped.
  void spendOn(const std::function<void()>& rules);
  /// Runs the last checks of a plan, unless that takes too long for a plan that is late already.
  void finishWith(const std::function<void()>& checks) const;
  /// What `take` gives for a step from a stage, or null if there is no time for it.
  Stage* afford(const Stage* from, const StepCall& step, const std::function<Stage*()>& take);
  /// Whether the last plan may lack something for want of time.
  bool ranOut() const { return ranOut_; }

private:
  double elapsed() const;

  double seconds_;
  Cancel cancel_;
  Progress progress_;
  std::optional<std::chrono::steady_clock::time_point> start_; ///< While the rules run.
  /// Whether each step that was tried ended in time. A stage remembers what did.
  std::map<std::pair<const Stage*, std::string>, bool> ended_;
  bool ranOut_ = false;
};

} // namespace espalier::planner
