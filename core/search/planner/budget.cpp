#include "core/search/planner/budget.h"

#include "core/model/isl_context.h"
#include "core/search/log.h"

namespace espalier::planner {
namespace {

// Shares of the time. What the steps leave is for ranking the plans that they have led to.
constexpr double allSteps = 0.75;
constexpr double oneStep = 0.4;

} // namespace

double Budget::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - *start_).count();
}

void Budget::spendOn(const std::function<void()>& rules) {
  start_ = std::chrono::steady_clock::now();
  ranOut_ = false;
  try {
    runLimited(cancel_, seconds_, rules);
  } catch (const TimedOut&) {
    ranOut_ = true;
  }
  start_.reset();
}

void Budget::finishWith(const std::function<void()>& checks) const {
  try {
    runLimited(cancel_, ranOut_ ? (1 - allSteps) * seconds_ : HUGE_VAL, checks);
  } catch (const TimedOut&) {
    logTo(plannerLog(), "there is no time to compare the plan with the loops as they were");
  }
}

Stage* Budget::afford(const Stage* from, const StepCall& step,
                      const std::function<Stage*()>& take) {
  const std::pair key(from, toString(step));
  const auto known = ended_.find(key);
  if (known != ended_.end() ? known->second : !start_)
    return take();
  const double left = start_ ? std::min(allSteps * seconds_ - elapsed(), oneStep * seconds_) : 0;
  if (known == ended_.end() && left > 0) {
    if (progress_)
      progress_("Planning: " + key.second, elapsed() / seconds_);
    try {
      Stage* next = nullptr;
      runLimited(cancel_, left, [&] { next = take(); });
      ended_[key] = true;
      return next;
    } catch (const TimedOut&) {
      ended_[key] = false;
    }
  }
  logTo(plannerLog(), "there is no time for {}", key.second);
  ranOut_ = true;
  return nullptr;
}

} // namespace espalier::planner
