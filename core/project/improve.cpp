#include "core/project/improve.h"

#include "core/engine/running.h"
#include "core/engine/tuning.h"
#include "core/project/changes.h"
#include "core/project/profile.h"
#include "core/project/whole_runs.h"
#include "core/session/session.h"
#include "core/target/connection.h"
#include "core/target/launcher.h"

#include <QElapsedTimer>
#include <fmt/format.h>

namespace espalier {
namespace {

/// In less time the tuner hardly gets past its first candidate.
constexpr double leastTuningSeconds = 5;
constexpr double secondsForAStep = 10;
/// For timing a plan. The whole program is timed with it anyway.
constexpr double secondsForAPlan = 0.5;

bool allowsReordering(const std::vector<std::string>& flags) {
  return std::ranges::any_of(flags,
                             [](const std::string& flag) {
                               return flag == "-Ofast" || flag == "-ffast-math" ||
                                      flag == "-funsafe-math-optimizations";
                             }) &&
         std::ranges::none_of(flags, [](const std::string& flag) {
           return flag == "-fno-fast-math" || flag == "-fno-associative-math" ||
                  flag == "-fno-unsafe-math-optimizations";
         });
}

class Improver {
public:
  Improver(const Project& project, const ImproveSettings& settings,
           const std::function<void(const std::string&)>& onPatch, const Progress& progress,
           const Cancel& cancel)
      : project_(project), settings_(settings), onPatch_(onPatch), progress_(progress),
        cancel_(cancel), here_(launchExecutor("", cancel)),
        profiler_(project, here_, progress, cancel), budget_(settings.budget) {}

  Improvement run() {
    result_.profile = profiler_.rank();
    result_.outcomes.resize(nests().size());
    try {
      improve();
    } catch (const Cancelled&) {
      result_.interruption = "cancelled";
    } catch (const ConnectionLost& lost) {
      result_.interruption = lost.what();
    }
    for (NestOutcome& outcome : result_.outcomes)
      if (!outcome.kept && outcome.reason.empty())
        outcome.reason = outcome.recipe.empty() ? "the work ended before it was tuned"
                                                : "the work ended before its change was checked";
    return result_;
  }

private:
  using Positions = std::vector<std::size_t>;

  std::vector<Nest>& nests() { return result_.profile.nests; }
  const std::string& folder() { return profiler_.copy().folder(); }
  double raceSeconds() const { return std::max(settings_.budget / 8, 5.0); }

  void improve() {
    Positions hot = hotNests(result_.profile);
    for (std::size_t at = 0; at < nests().size(); ++at) {
      std::string& reason = result_.outcomes[at].reason;
      reason = whyNotPatchable(nests()[at], folder());
      if (reason.empty() && std::ranges::count(hot, at) == 0)
        reason = "it takes too little of the time";
    }
    std::erase_if(hot, [&](std::size_t at) { return !result_.outcomes[at].reason.empty(); });
    if (hot.empty())
      return;
    profiler_.capture(result_.profile);
    progress_("Running the original", 0);
    if (!settings_.machines.empty())
      farCopy_.emplace(project_.folder, here_, settings_.machines.front(), cancel_);
    runs_.emplace(project_, farCopy_ ? *farCopy_ : profiler_.copy());
    result_.check = runs_->describeCheck();

    // Each nest gets its plan, whatever the budget is.
    for (const std::size_t at : hot)
      searchIn(at, [&](Session& session) { return planned(session, nests()[at]); });
    double shares = 0;
    for (const std::size_t at : hot)
      shares += shareLeft(at);
    Positions doubtful;
    for (const std::size_t at : hot) {
      const double seconds = budget_ * shareLeft(at) / shares;
      shares -= shareLeft(at);
      if (seconds >= leastTuningSeconds) {
        QElapsedTimer clock;
        clock.start();
        searchIn(at, [&](Session& session) { return tuned(session, nests()[at], seconds); });
        budget_ -= 1e-3 * static_cast<double>(clock.elapsed());
      }
      if (takeRecipe(at) && (isSlight(at) || (!tryAdding({at}) && isInDoubt(result_.outcomes[at]))))
        doubtful.push_back(at);
    }
    // Gains that are each lost in the noise of a whole run may show together.
    if (doubtful.size() > 1 || (doubtful.size() == 1 && isSlight(doubtful.front())))
      tryInGroups(doubtful);
    if (!kept_.empty())
      confirm();
  }

  /// Whether the nest is surely faster, by so little that a race of whole runs would hardly tell.
  bool isSlight(std::size_t at) {
    constexpr double visible = 0.05;
    return result_.outcomes[at].alone->speedupLow > 1 &&
           nests()[at].share - shareLeft(at) < visible;
  }

  /// One change that fails the check, or slows the program down, must not take the others with it.
  void tryInGroups(const Positions& group) {
    if (tryAdding(group) || group.size() == 1 || isInDoubt(result_.outcomes[group.front()]))
      return;
    const auto middle = group.begin() + std::ssize(group) / 2;
    tryInGroups({group.begin(), middle});
    tryInGroups({middle, group.end()});
  }

  static bool isInDoubt(const NestOutcome& outcome) {
    return outcome.inWhole && !outcome.inWhole->measurable();
  }

  /// The nest's share of the original's time, with its best recipe so far.
  double shareLeft(std::size_t at) {
    const NestOutcome& outcome = result_.outcomes[at];
    return nests()[at].share / (outcome.alone ? outcome.alone->speedup : 1);
  }

  /// The recipe that the search finds becomes the nest's if it is the fastest yet.
  void searchIn(std::size_t at, const std::function<TuneResult(Session&)>& search) {
    Nest& nest = nests()[at];
    NestOutcome& outcome = result_.outcomes[at];
    if (!nest.whyNotCaptured.empty()) {
      outcome.reason = "no call was captured: " + nest.whyNotCaptured;
      return;
    }
    RunSettings& run = nest.workspace->settings;
    run.machines = settings_.machines;
    if (run.threads > 1 && !run.machines.empty())
      run.threads = 0;
    try {
      Session session(*nest.workspace, secondsForAStep);
      const TuneResult found = search(session);
      requireMachines();
      if (!found.measurement.verified)
        throw Error("it could not be verified: " + found.measurement.verification);
      if (found.recipe.empty() || found.measurement.speedup <= 1)
        throw Error("no faster steps were found. " + found.summary);
      if (!outcome.alone || found.measurement.speedup > outcome.alone->speedup) {
        outcome.recipe = found.recipe;
        outcome.alone = found.measurement;
      }
      outcome.reason.clear();
    } catch (const Error& failure) {
      cancel_.throwIfRequested();
      requireMachines();
      outcome.reason = outcome.alone ? "" : failure.what();
    }
  }

  Progress progressOf(const Nest& nest) const {
    return [this, &nest](const std::string& activity, double fraction) {
      progress_(fmt::format("Tuning {}: {}", nest.place(), activity), fraction);
    };
  }

  TuneResult planned(Session& session, const Nest& nest) const {
    RunSettings run = nest.workspace->settings;
    const Progress progress = progressOf(nest);
    progress("Planning", 0);
    TuneResult result{.measurement = {.verified = true},
                      .summary = "There was time only for the plan of `optimize`"};
    const Steps steps = session.engine().plan({}, "optimize", targetFor(run), cancel_).steps;
    if (steps.empty()) {
      result.summary += ", which changes nothing.";
      return result;
    }
    run.seconds = std::min(run.seconds, secondsForAPlan);
    result.measurement = measureState(session.engine(), steps, run, progress, cancel_);
    if (result.measurement.speedupLow > 1)
      result.recipe = steps;
    result.summary += ": " + describeSpeedup(result.measurement) + '.';
    return result;
  }

  TuneResult tuned(Session& session, const Nest& nest, double seconds) const {
    const RunSettings& run = nest.workspace->settings;
    const Progress progress = progressOf(nest);
    return tuneState(
        session.engine(), {},
        {.run = run,
         .budget = seconds,
         .reassociate = settings_.reassociate || allowsReordering(run.flags)},
        [&](const TuneProgress& now) { progress(now.activity, now.fraction); }, {}, cancel_);
  }

  /// Puts the nest's recipe into its workspace. Returns false if it has none.
  bool takeRecipe(std::size_t at) {
    const Steps& recipe = result_.outcomes[at].recipe;
    if (recipe.empty())
      return false;
    Session session(*nests()[at].workspace, analysisSeconds);
    session.take(session.judge({recipe, recipe}, cancel_));
    nests()[at].workspace = session.workspace();
    return true;
  }

  /// Throws ConnectionLost, which the tuner turns into a result of its own.
  void requireMachines() const {
    if (!settings_.machines.empty())
      settings_.machines.front()->probe();
  }

  /// Keeps these changes beside those so far, if the program is right and faster with them.
  bool tryAdding(const Positions& added) {
    std::vector<Nest> changed;
    for (const Positions* positions : {&std::as_const(kept_), &added})
      for (const std::size_t at : *positions)
        changed.push_back(nests()[at]);
    const std::string what = added.size() == 1 ? changed.back().place() : "the small gains";
    Sources originals;
    for (const Nest& nest : changed)
      originals[nest.file] = nest.workspace->input->text;
    Sources sources;
    Measurement race;
    try {
      progress_("Building and checking the program with " + what, 0);
      sources = changedSources(changed, cancel_);
      runs_->buildAndCheck(sources);
      progress_("Timing the program with " + what, 0);
      // Small gains take more runs to show, and this is their last chance.
      race = runs_->raceWithBest((added.size() > 1 ? 8 : 1) * raceSeconds());
    } catch (const Error& failure) {
      cancel_.throwIfRequested();
      requireMachines();
      for (const std::size_t at : added) {
        result_.outcomes[at].inWhole.reset();
        result_.outcomes[at].reason = failure.what();
      }
      return false;
    }
    const bool pays = race.speedupLow > 1;
    for (const std::size_t at : added) {
      NestOutcome& outcome = result_.outcomes[at];
      outcome.inWhole = race;
      outcome.kept = pays;
      outcome.reason = pays ? ""
                       : race.measurable()
                           ? "it slows the whole program down"
                           : "its gain in the whole program, if any, is lost in the noise";
    }
    if (pays) {
      kept_.insert(kept_.end(), added.begin(), added.end());
      onPatch_(result_.patch = patchOf(originals, sources));
      runs_->adopt();
    }
    return pays;
  }

  /// The times that chose the changes favour them, so the result comes from new ones.
  void confirm() {
    progress_("Timing the program before and after", 0);
    std::string reason = "the patched program was no faster when it was timed again";
    try {
      result_.whole = runs_->measureBest(3 * raceSeconds());
      if (result_.whole->speedup > 1)
        return;
    } catch (const CommandFailed& failure) {
      reason = failure.what();
    }
    for (const std::size_t at : kept_) {
      result_.outcomes[at].kept = false;
      result_.outcomes[at].reason = reason;
    }
    result_.whole.reset();
    onPatch_(result_.patch = "");
  }

  const Project& project_;
  const ImproveSettings& settings_;
  const std::function<void(const std::string&)>& onPatch_;
  const Progress& progress_;
  const Cancel& cancel_;
  std::shared_ptr<const Executor> here_;
  Profiler profiler_;
  std::optional<ProjectCopy> farCopy_; ///< On the first of the other machines.
  std::optional<WholeRuns> runs_;
  double budget_; ///< What is left of it.
  Positions kept_;
  Improvement result_;
};

} // namespace

Improvement improveProject(const Project& project, const ImproveSettings& settings,
                           const std::function<void(const std::string& patch)>& onPatch,
                           const Progress& progress, const Cancel& cancel) {
  return Improver(project, settings, onPatch, progress, cancel).run();
}

} // namespace espalier
