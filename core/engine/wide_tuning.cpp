#include "core/engine/wide_tuning.h"

#include "core/engine/captured_calls.h"
#include "core/engine/engine_stack.h"
#include "core/engine/running.h"
#include "core/measure/bench.h"
#include "core/model/words.h"
#include "core/search/tuner/tuner.h"
#include "core/target/connection.h"

#include <QElapsedTimer>
#include <QThread>
#include <fmt/format.h>

#include <cmath>
#include <mutex>

namespace espalier {
namespace {

/// The rest of the budget is for the race and the last measurement.
constexpr double searchShare = 0.7;
/// A smaller gain counts as noise.
constexpr double leastGain = 1.02;

/// The tuner at work on one machine and one call, on a thread of its own.
struct Search {
  TuneSettings settings;
  TuneProgress progress;
  std::optional<TuneResult> result;
  std::exception_ptr failure;
  bool lost = false; ///< The failure is that its machine is gone.
};

class WideTuner {
public:
  WideTuner(Engine& engine, const Steps& steps, const TuneSettings& settings, const Cancel& stop,
            const Cancel& cancel)
      : engine_(engine), steps_(steps), settings_(settings), stop_(stop), cancel_(cancel),
        calls_(settingsOfCalls(settings.run, engine.region())) {
    clock_.start();
    if (calls_.empty())
      calls_.push_back(settings.run);
    const auto& machines = settings.run.machines;
    for (std::size_t at = 0; at < std::max<std::size_t>(machines.size(), 1); ++at) {
      TuneSettings& own = searches_.emplace_back(Search{settings}).settings;
      own.run = calls_[at % calls_.size()];
      if (!machines.empty())
        own.run.machines = {machines[at]};
      own.seed += static_cast<unsigned>(at);
      own.budget *= calls_.size() > 1 || machines.size() > 1 ? searchShare : 1;
    }
  }

  TuneResult run(const std::function<void(const TuneProgress&)>& progress) {
    searchEverywhere(progress);
    cancel_.throwIfRequested();
    if (searches_.front().failure && !searches_.front().lost)
      std::rethrow_exception(searches_.front().failure);
    if (calls_.size() == 1 && searches_.size() == 1 && searches_.front().result)
      return *searches_.front().result;
    const TuneProgress all = together();
    TuneResult result{.trials = all.trials};
    result.summary = fmt::format(
        "Timed {}{} in {:.0f} s. ", counted(all.trials.size(), "candidate"),
        searches_.size() > 1 ? " on " + counted(searches_.size(), "machine") : "", elapsed());
    for (const Search& search : searches_)
      if (&search != &searches_.front() && search.failure)
        result.summary += fmt::format("The search on machine {} ended early: {}. ",
                                      &search - searches_.data() + 1, causeOf(search.failure));
    try {
      confirm(race(), result);
    } catch (const ConnectionLost& lost) {
      result.recipe = all.best < 0 ? Steps() : all.trials[all.best].steps;
      result.measurement = {.verification = lost.what()};
      result.summary += "The steps are the fastest so far. They are legal, but were not verified.";
    }
    return result;
  }

private:
  double elapsed() const { return 1e-3 * static_cast<double>(clock_.elapsed()); }

  static std::string causeOf(const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  void search(Search& own) {
    const auto report = [&](const TuneProgress& now) {
      const std::scoped_lock lock(mutex_);
      own.progress = now;
      // This throws if the machine is lost. The tuner itself takes that for a bad candidate.
      executorFor(own.settings.run)->probe();
    };
    try {
      const std::shared_ptr<const Input> borrowed(&engine_.input(), [](const Input*) {});
      Engine engine(borrowed, position_, engine_.timeLimit());
      const State original = engine.state({}, cancel_);
      own.result = tuner::tune({engine.input(), original, engine.state(steps_, cancel_),
                                own.settings, engine.timeLimit(), report, stop_, cancel_});
    } catch (const ConnectionLost&) {
      own.lost = true;
      own.failure = std::current_exception();
    } catch (...) {
      own.failure = std::current_exception();
    }
  }

  void searchEverywhere(const std::function<void(const TuneProgress&)>& progress) {
    constexpr int reportMilliseconds = 100;
    std::vector<std::unique_ptr<QThread>> threads;
    for (Search& own : searches_) {
      threads.emplace_back(QThread::create([this, &own] { search(own); }));
      threads.back()->setStackSize(engineStackBytes);
      threads.back()->start();
    }
    for (const std::unique_ptr<QThread>& thread : threads)
      while (!thread->wait(reportMilliseconds))
        if (progress)
          progress(together());
  }

  TuneProgress together() {
    const std::scoped_lock lock(mutex_);
    TuneProgress all{searches_.front().progress.activity,
                     std::min(elapsed() / settings_.budget, 1.0)};
    for (const Search& search : searches_) {
      const std::vector<TuneTrial>& trials = search.progress.trials;
      if (const int best = search.progress.best;
          best >= 0 && (all.best < 0 || trials[best].speedup > all.trials[all.best].speedup))
        all.best = static_cast<int>(all.trials.size()) + best;
      all.trials.insert(all.trials.end(), trials.begin(), trials.end());
    }
    return all;
  }

  /// The winner of each search, its first candidate, which is the least fitted to one call, and its
  /// next best.
  std::vector<Steps> finalists() const {
    constexpr std::size_t fromEach = 3;
    std::vector<Steps> all = {{}};
    const auto add = [&](const Steps& steps) {
      if (std::ranges::count(all, steps) == 0)
        all.push_back(steps);
    };
    for (const Search& search : searches_) {
      if (search.result)
        add(search.result->recipe);
      std::vector<TuneTrial> trials = search.progress.trials;
      if (!trials.empty())
        std::ranges::sort(trials.begin() + 1, trials.end(), std::greater(), &TuneTrial::speedup);
      trials.resize(stop_.requested() && search.result ? 0 : std::min(trials.size(), fromEach));
      for (const TuneTrial& trial : trials)
        // The first may gain nothing on this search's call, and yet on the others.
        if (trial.speedup > (&trial == trials.data() && calls_.size() > 1 ? 0 : leastGain))
          add(trial.steps);
    }
    return all;
  }

  /// The finalist with the least weighted time over all calls; empty if none beats the start.
  Steps race() {
    constexpr double hopeless = 3; // Times the start, on any one call.
    const std::vector<Steps> entrants = finalists();
    const double effort =
        0.1 * settings_.budget / static_cast<double>(entrants.size() * calls_.size());
    std::vector<double> totals(entrants.size());
    for (std::size_t call = 0; call < calls_.size() && entrants.size() > 1; ++call) {
      const State original = engine_.state({}, cancel_);
      Bench bench({engine_.input(),
                   original,
                   engine_.state(steps_, cancel_).program,
                   calls_[call],
                   engine_.timeLimit(),
                   {},
                   cancel_});
      const double weight = calls_.size() > 1 ? settings_.run.capture->calls[call].weight : 1;
      double limit = settings_.budget;
      for (std::size_t at = 0; at < entrants.size(); ++at) {
        const double seconds = totals[at] < HUGE_VAL ? time(bench, entrants[at], limit, effort) : 0;
        totals[at] += weight * seconds;
        limit = at == 0 ? std::min(hopeless * seconds, limit) : limit;
      }
    }
    totals.front() /= leastGain;
    return entrants[std::ranges::min_element(totals) - totals.begin()];
  }

  /// Infinite if it is beyond the limit, or if its guard does not let it run.
  double time(Bench& bench, const Steps& recipe, double limit, double effort) {
    constexpr double mostRuns = 20;
    constexpr double coldStart = 0.01;
    try {
      const Runnable code =
          bench.buildForTiming(engine_.state(followedBy(steps_, recipe), cancel_));
      const std::optional<double> first = bench.quickTime(code, 1, limit + coldStart);
      const int runs = first ? static_cast<int>(std::min(effort / *first, mostRuns)) : 0;
      return std::min(first.value_or(HUGE_VAL),
                      runs > 0 ? bench.quickTime(code, runs, limit + coldStart).value_or(HUGE_VAL)
                               : HUGE_VAL);
    } catch (const ConnectionLost&) {
      throw;
    } catch (const RunError&) {
      return HUGE_VAL;
    }
  }

  void confirm(const Steps& recipe, TuneResult& result) {
    RunSettings run = settings_.run;
    run.seconds = std::min(run.seconds, settings_.budget / 12);
    const Measurement& measured = result.measurement =
        measureState(engine_, followedBy(steps_, recipe), run, {}, cancel_);
    if (recipe.empty()) {
      result.summary += result.trials.empty() ? "The search had no result."
                                              : "None is faster than the starting point.";
    } else if (!measured.verified) {
      result.summary += "The fastest could not be verified, so there is no recipe.";
    } else if (measured.speedup < 1) {
      result.summary += "None is measurably faster than the original.";
    } else {
      result.recipe = recipe;
      result.summary +=
          fmt::format("Beside the original, the best is {}.", describeSpeedup(measured));
    }
  }

  int regionPosition() const {
    const std::vector<RegionDescription>& regions = engine_.input().file.regions;
    return static_cast<int>(&engine_.region() - regions.data());
  }

  Engine& engine_;
  const Steps& steps_;
  const TuneSettings& settings_;
  const Cancel& stop_;
  const Cancel& cancel_;
  int position_ = regionPosition();
  std::vector<RunSettings> calls_;
  std::vector<Search> searches_;
  std::mutex mutex_; ///< Guards each search's progress.
  QElapsedTimer clock_;
};

} // namespace

bool needsSeveralSearches(const Engine& engine, const TuneSettings& settings) {
  return !settings.run.machines.empty() || hasSeveralCalls(engine, settings.run);
}

TuneResult tuneWidely(Engine& engine, const Steps& steps, const TuneSettings& settings,
                      const std::function<void(const TuneProgress&)>& progress, const Cancel& stop,
                      const Cancel& cancel) {
  return WideTuner(engine, steps, settings, stop, cancel).run(progress);
}

} // namespace espalier
