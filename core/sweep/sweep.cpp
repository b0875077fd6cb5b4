#include "core/sweep/sweep.h"

#include "core/measure/bench.h"
#include "core/model/check.h"
#include "core/target/connection.h"
#include "core/target/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace espalier {
namespace {

using Outcome = SweepPoint::Outcome;

/// Only the last verdict counts, since it judges the whole schedule.
void judgePoint(SweepPoint& point, Engine& engine, const Steps& before, const Target& target,
                const Cancel& cancel) {
  try {
    Steps plain;
    for (const std::string& step : point.steps)
      plain = followedBy(plain, engine.plan(followedBy(before, plain), step, target, cancel).steps);
    const Verdict verdict = engine.verdict(followedBy(before, plain), cancel);
    point.steps = plain;
    if (verdict.refused()) {
      point.outcome = verdict.kind == Verdict::Kind::Illegal ? Outcome::Illegal : Outcome::Unknown;
      point.reason = verdict.reason;
    }
  } catch (const NotApplicable& refusal) {
    point.outcome = Outcome::NotApplicable;
    point.reason = refusal.what();
  } catch (const TimedOut& late) {
    point.outcome = Outcome::Unknown;
    point.reason = late.what();
  }
}

/// False if the machine is gone, so that no other point can be timed.
bool timePoint(SweepPoint& point, const std::function<std::optional<double>()>& time,
               double limit) {
  try {
    const std::optional<double> seconds = time();
    point.outcome = seconds ? Outcome::Timed : Outcome::TooSlow;
    point.seconds = seconds.value_or(limit);
  } catch (const Cancelled&) {
    throw;
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    point.outcome = Outcome::Failed;
    point.reason = error.what();
    return dynamic_cast<const ConnectionLost*>(&error) == nullptr;
  }
  return true;
}

} // namespace

const SweepPoint* SweepResult::best() const {
  const SweepPoint* best = nullptr;
  for (const SweepPoint& point : points)
    if (point.outcome == Outcome::Timed && (!best || point.seconds < best->seconds))
      best = &point;
  return best;
}

std::string toString(SweepPoint::Outcome outcome) {
  static const std::array names = {"not timed", "timed",          "too slow", "illegal",
                                   "unknown",   "does not apply", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

SweepResult sweepSteps(Engine& engine, const Steps& before, const SweepPattern& pattern,
                       const RunSettings& settings, const SweepProgress& progress,
                       const Cancel& cancel) {
  SweepResult result{pattern.axes()};
  for (const std::vector<long>& values : pattern.points())
    result.points.push_back({values, pattern.stepsAt(values)});
  const auto report = [&](const std::string& activity, double fraction) {
    cancel.throwIfRequested();
    if (progress)
      progress(result, activity, fraction);
  };

  const Target target = targetFor(settings);
  std::vector<SweepPoint*> waiting;
  for (SweepPoint& point : result.points) {
    report("Checking each point", 0);
    judgePoint(point, engine, before, target, cancel);
    if (point.outcome == Outcome::Waiting)
      waiting.push_back(&point);
  }
  if (waiting.empty())
    return result;

  const auto stateAfter = [&](const Steps& steps) -> State {
    return engine.state(followedBy(before, steps), cancel);
  };
  report("Timing the starting point", 0);
  Bench bench({engine.input(),
               engine.state({}, cancel),
               stateAfter(waiting.front()->steps).program,
               settings,
               engine.timeLimit(),
               {},
               cancel});
  const double patience = settings.patience > 0 ? settings.patience : 600;
  const std::optional<double> baseline = bench.quickTime(stateAfter({}), 2, patience);
  if (!baseline)
    throw RunError(fmt::format("the starting point ran for more than {}; choose smaller sizes",
                               formatSeconds(patience)));
  result.baseline = *baseline;
  result.sizes = bench.timedSizes();
  result.runs = static_cast<int>(std::clamp(settings.seconds / 4 / *baseline, 2.0, 20.0));
  const double limit = std::max(5 * *baseline, 0.5);

  for (double done = 0; SweepPoint* point : waiting) {
    report(fmt::format("Timing {}", fmt::join(point->values, " × ")), done++ / waiting.size());
    if (!timePoint(
            *point, [&] { return bench.quickTime(stateAfter(point->steps), result.runs, limit); },
            limit))
      break;
  }
  return result;
}

} // namespace espalier
