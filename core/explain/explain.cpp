#include "core/explain/explain.h"

#include "core/engine/captured_calls.h"
#include "core/engine/running.h"
#include "core/explain/account.h"
#include "core/explain/cycle_estimate.h"
#include "core/measure/bench.h"
#include "core/measure/capture.h"
#include "core/measure/remarks.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// With fewer, a share can be off by more than ten points.
constexpr long fewSamples = 100;
constexpr double muchLost = 0.25;

class Explainer {
public:
  Explainer(Engine& engine, const Steps& steps, const RunSettings& settings,
            const Progress& progress, const Cancel& cancel)
      : engine_(engine), steps_(steps), executor_(executorFor(settings)), progress_(progress),
        cancel_(cancel) {}

  void explain(Bench& bench, Measurement& result) const {
    report("Finding where the time goes", 0.8);
    const BuildProfile afterProfile = bench.profileMeasured();
    const BuildProfile beforeProfile = bench.profileOriginal();

    report("Finding what bounds it", 0.9);
    MemoryLevels levels = memoryLevelsOf(*executor_, bench.target());
    for (MemoryLevel& level : levels)
      level.bytes = level.usableBytes();
    const planner::Survey original(engine_.state({}, cancel_), result.sizes);
    const planner::Survey transformed(engine_.state(steps_, cancel_), result.sizes);
    std::map<std::string, Box> boxes;
    std::optional<Accountant> before;
    std::optional<Accountant> after;
    runLimited(cancel_, engine_.timeLimit(), [&] {
      if (const Workload& workload = bench.sizer().workload(); workload.dependsOnData())
        boxes = workload.footprints(result.sizes).boxes;
      before.emplace(original, beforeProfile, levels, boxes);
    });
    runLimited(cancel_, engine_.timeLimit(),
               [&] { after.emplace(transformed, afterProfile, levels, boxes); });

    Explanation explanation{.assembly = after->assembly()};
    bool beaten = false;
    const AccountedMachine machine{
        [&](int threads) { return peaksOf(*executor_, bench.target(), threads, beaten, cancel_); },
        [&](const MachineCode& code, int loop) {
          try {
            return estimateCycles(*executor_, code, loop, cancel_);
          } catch (const RunError& error) {
            explanation.whyNoEstimate = error.what();
            return CycleEstimate();
          }
        }};
    const std::size_t level = levelHolding(levels, before->footprint());
    const auto settle = [&](const Accountant& accountant, const Timing& timing) {
      const TimeAccount account = accountant.account(timing, level, machine);
      const Roofline& own = account.roofline;
      beaten = own.gflops > own.peakGflops || own.gbs > own.bandwidthGbs;
      return beaten ? accountant.account(timing, level, machine) : account;
    };
    explanation.after = settle(*after, result.transformed);
    explanation.before = settle(*before, result.original);

    if (const double lost = afterProfile.lostToOthers(); lost > muchLost)
      result.notes.push_back(fmt::format("Other programs had the processors for {} of the time, so "
                                         "times on threads say little.",
                                         formatShare(lost)));
    if (explanation.assembly.empty())
      result.notes.emplace_back("The build has no line tables, so its time cannot be placed. "
                                "Leave flags that strip it out of the compiler's flags.");
    else if (const long samples = explanation.after.shares.samples; samples < fewSamples)
      result.notes.push_back(fmt::format(
          "The shares rest on only {} samples, since a run is so short. Choose larger sizes.",
          samples));
    result.remarks = vectorRemarks(afterProfile.lines.shown, afterProfile.code,
                                   afterProfile.lines.refusals, after->instructionShares());
    result.explanation = std::make_shared<Explanation>(std::move(explanation));
  }

private:
  void report(const std::string& activity, double fraction) const {
    if (progress_)
      progress_(activity, fraction);
  }

  Engine& engine_;
  const Steps& steps_;
  std::shared_ptr<const Executor> executor_;
  const Progress& progress_;
  const Cancel& cancel_;
};

} // namespace

Measurement explainState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress, const Cancel& cancel) {
  if (hasSeveralCalls(engine, settings)) {
    Measurement result = measureState(engine, steps, settings, progress, cancel);
    if (result.transformed.runs == 0)
      return result;
    RunSettings heaviest = settingsOfCalls(settings, engine.region()).front();
    heaviest.seconds = 0;
    try {
      result.explanation = explainState(engine, steps, heaviest, progress, cancel).explanation;
      result.notes.emplace_back("The shares and the roofline are those of the heaviest call.");
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      result.notes.push_back(fmt::format("The times were not explained: {}.", error.what()));
    }
    return result;
  }
  const Progress timing = [&](const std::string& activity, double fraction) {
    if (progress)
      progress(activity, 0.8 * fraction);
  };
  return measureState(
      engine, steps, settings, timing, cancel, [&](Bench& bench, Measurement& result) {
        const auto giveUp = [&](const Error& error) {
          result.notes.push_back(fmt::format("The times were not explained: {}.", error.what()));
        };
        try {
          Explainer(engine, steps, settings, progress, cancel).explain(bench, result);
        } catch (const RunError& error) {
          giveUp(error);
        } catch (const TimedOut& error) {
          giveUp(error);
        }
      });
}

NamedPlan timeStages(Engine& engine, const Steps& steps, NamedPlan plan,
                     const RunSettings& settings, const Progress& progress, const Cancel& cancel) {
  // A stage that only prepares the next may be much slower than the start.
  constexpr double slowestFactor = 30;
  constexpr double anyRunSeconds = 600;
  constexpr double secondsForEach = 0.3;
  Bench bench({engine.input(),
               engine.state({}, cancel),
               engine.state(steps, cancel).program,
               settings,
               engine.timeLimit(),
               {},
               cancel});
  const auto best = [&](const Runnable& code, double limit) -> double {
    const std::optional<double> first = bench.quickTime(code, 1, limit);
    if (!first)
      throw RunError(fmt::format("a run takes more than {}", formatSeconds(limit)));
    const int more = static_cast<int>(std::clamp(secondsForEach / *first, 1.0, 20.0));
    return std::min(*first, bench.quickTime(code, more, limit).value_or(*first));
  };
  const auto report = [&](std::size_t done, const std::string& what) {
    if (progress)
      progress("Timing " + what,
               static_cast<double>(done) / static_cast<double>(plan.stages.size() + 1));
  };

  plan.forgetTimes();
  auto end = steps.end() - plan.steps();
  report(0, "the start of " + plan.name);
  plan.baseline =
      best(end == steps.begin() ? bench.original()
                                : bench.buildForTiming(engine.state({steps.begin(), end}, cancel)),
           anyRunSeconds);
  plan.conditions = toString(bench.timedSizes());
  plan.conditions += (plan.conditions.empty() ? "" : "; ") + describe(bench.target());
  for (std::size_t done = 0; PlanStage& stage : plan.stages) {
    ++done;
    report(done, fmt::format("stage {} of {}: {}", done, plan.stages.size(), stage.title));
    end += stage.steps;
    try {
      stage.seconds = best(bench.buildForTiming(engine.state({steps.begin(), end}, cancel)),
                           1 + slowestFactor * plan.baseline);
    } catch (const RunError& error) {
      stage.whyUntimed = error.what();
    } catch (const TimedOut& error) {
      stage.whyUntimed = error.what();
    }
  }
  return plan;
}

} // namespace espalier
