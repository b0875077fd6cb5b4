#include "core/search/tuner/tuner.h"

#include "core/model/check.h"
#include "core/search/log.h"
#include "core/search/tuner/deadline.h"
#include "core/search/tuner/other_sizes.h"
#include "core/search/tuner/proposer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace espalier::tuner {
namespace {

// Shares of the budget.
constexpr double originalRun = 1.0 / 18;  ///< The most for one run of the original.
constexpr double candidateRun = 1.0 / 80; ///< The most for one run during the search.
constexpr double repeats = 1.0 / 200;     ///< For repeating a quick run.
constexpr double finalRace = 1.0 / 5;

/// The plan of `optimize` is worth this wait, however small the budget is.
constexpr double firstCandidateSeconds = 10;

/// A candidate is cut off at this many times the best.
constexpr double hopeless = 1.4;
/// A smaller gain counts as noise.
constexpr double leastGain = 1.02;

struct Runner : Candidate {
  Bench::Runnable code;
  double seconds = HUGE_VAL; ///< At the search's sizes.
  int trial = -1;
  double elsewhere = 1; ///< See OtherSizes::factorFor.

  double score() const { return seconds * elsewhere; }
};

/// A tie goes to the shorter recipe, and one that is much harder to read must be clearly faster.
double marginFor(const Candidate& challenger, const Candidate& holder) {
  constexpr std::size_t manyLetters = 300;
  constexpr double clearGain = 1.08;
  const auto letters = [](const Candidate& one) {
    return fmt::format("{}", toStrings(one.steps)).size();
  };
  return challenger.steps.size() < holder.steps.size() && letters(challenger) < letters(holder) ? 1
         : letters(challenger) > letters(holder) + manyLetters && !holder.steps.empty() ? clearGain
                                                                                        : leastGain;
}

std::string describe(const Sizes& sizes) {
  std::vector<std::string> values;
  for (const auto& [name, value] : sizes)
    values.push_back(fmt::format("{} = {}", name, value));
  return fmt::format("{}", fmt::join(values, ", "));
}

class Tuner {
public:
  /// The job's own sizes are the first set.
  Tuner(const Job& job, std::vector<SizeSet> otherSets)
      : job_(job), otherSets_(std::move(otherSets)), budget_(job.settings.budget),
        deadline_(std::max(0.7 * budget_, firstCandidateSeconds), job.stop, job.cancel),
        start_{{{}, job.start}}, confirmed_(job.settings.run.sizes) {}

  TuneResult run() {
    try {
      report("Timing the starting point");
      track_.emplace(setupWith(job_.settings.run, deadline_.passed()));
      timeStart();
      search();
      raceFinalists();
    } catch (const Cancelled&) {
      job_.cancel.throwIfRequested();
      logTo(tunerLog(), "the search is cut short after {:.1f} s", deadline_.elapsed());
      isCutShort_ = true;
    }
    track_.reset();
    const std::vector<OtherSizes::Set> sets =
        others_ ? others_->sets() : std::vector<OtherSizes::Set>();
    others_.reset();
    return confirm(sets);
  }

private:
  Bench::Setup setupWith(const RunSettings& settings, const Cancel& cancel) const {
    return {job_.input, job_.original, job_.start.program, settings, job_.timeLimit, {}, cancel};
  }

  void report(const std::string& activity) {
    progress_.activity = activity;
    progress_.fraction = std::min(deadline_.elapsed() / budget_, 1.0);
    progress_.best = winner() ? winner()->trial : -1;
    if (job_.progress)
      job_.progress(progress_);
  }

  const Runner* winner() const {
    return !runners_.empty() && leastGain * runners_.front().score() < start_.seconds
               ? &runners_.front()
               : nullptr;
  }

  std::optional<double> time(const Bench::Runnable& code, const Sizes& sizes, double limit) {
    return track_->time(code, sizes, limit, repeats * budget_);
  }

  /// Finds the largest sizes at which the last measurement can afford to run the original.
  void timeStart() {
    constexpr double fewInstances = 2e7;
    const double limit = originalRun * budget_;
    const Bench::Runnable original = track_->build(job_.original);
    start_.code = track_->build(job_.start);
    confirmed_ = track_->reduced(fewInstances / track_->instances());
    isReduced_ = confirmed_ != track_->full();
    originalSeconds_ = time(original, confirmed_, budget_).value_or(budget_);
    double atFull = originalSeconds_ / track_->shareAt(confirmed_);
    for (;;) {
      // Larger data is slower for each instance, so it aims well below the limit.
      const Sizes sizes = atFull < limit ? track_->full() : track_->reduced(limit / 3 / atFull);
      if (track_->shareAt(sizes) <= track_->shareAt(confirmed_))
        break;
      if (const std::optional<double> seconds = time(original, sizes, limit)) {
        confirmed_ = sizes;
        originalSeconds_ = *seconds;
        break;
      }
      atFull = 1.01 * limit / track_->shareAt(sizes);
    }
    isReduced_ = confirmed_ != track_->full();
    searched_ = confirmed_;
    start_.seconds = start_.code.version.library == original.version.library
                         ? originalSeconds_
                         : time(start_.code, searched_, budget_).value_or(budget_);
    others_.emplace(setupWith(job_.settings.run, deadline_.passed()), otherSets_, original,
                    start_.code, candidateRun * budget_, repeats * budget_);
  }

  /// The search runs at the largest sizes at which its first candidate is quick.
  void chooseSearchSizes(Runner& first) {
    const double before = track_->shareAt(searched_);
    const double atFull = std::min(first.seconds, start_.seconds) / before;
    const double limit = candidateRun * budget_;
    const Sizes sizes = atFull < limit ? track_->full() : track_->reduced(0.6 * limit / atFull);
    const double growth = track_->shareAt(sizes) / before;
    if (growth > 0.7 && growth < 1.4 && sizes != track_->full())
      return;
    if (std::exchange(searched_, sizes) == sizes)
      return;
    start_.seconds *= growth;
    first.seconds = time(first.code, sizes, 20 * limit).value_or(HUGE_VAL);
    // Where the start is far behind, an estimate will do.
    if (start_.seconds < 2 * first.seconds)
      start_.seconds = time(start_.code, sizes, 20 * limit).value_or(start_.seconds);
  }

  double bestAtFull() const {
    return (winner() ? *winner() : start_).seconds / track_->shareAt(searched_);
  }

  int finalists() const {
    return searched_ == track_->full()
               ? 0
               : static_cast<int>(std::min(finalRace * budget_ / bestAtFull(), 3.0));
  }

  /// Leaves the time that Bench::measure takes: it runs each version about five times.
  void reserveTime() {
    const double pair = originalSeconds_ + bestAtFull() * track_->shareAt(confirmed_);
    constexpr double allRuns = 5.3;     // Of each version, with a margin for making its data.
    constexpr double untimedRuns = 2.3; // Those besides the timed ones, if runs are quick.
    constexpr double builds = 3;
    constexpr double startUp = 0.8; // Seconds.
    constexpr double slack = 0.02;  // Of the budget.
    const double elsewhere = 2 * allRuns * others_->originalSeconds() +
                             static_cast<double>(otherSets_.size()) * (startUp + timingSeconds());
    const double reserve = std::max(allRuns * pair, untimedRuns * pair + timingSeconds()) +
                           elsewhere + builds * buildSeconds_ + startUp + slack * budget_;
    deadline_.moveTo(std::max(budget_ - reserve, 0.3 * budget_));
  }

  double timingSeconds() const {
    return std::min(job_.settings.run.seconds,
                    budget_ / 12 / static_cast<double>(1 + otherSets_.size()));
  }

  void search() {
    const Target target = targetFor(job_.settings.run);
    std::vector<Sizes> otherSizes;
    for (const OtherSizes::Set& set : others_->sets())
      otherSizes.push_back(set.full);
    Proposer proposer(job_.start, {target, track_->full(), job_.settings.reassociate},
                      {job_.input, target, deadline_.passed()},
                      std::min(job_.timeLimit, std::max(budget_ / 6, 2.0)), job_.settings.seed,
                      otherSizes);
    std::set<std::string> builds = {start_.code.version.library};
    while (runners_.empty() ||
           deadline_.left() > 1.3 * finalists() * bestAtFull() + buildSeconds_) {
      report(fmt::format("Trying candidate {}", progress_.trials.size() + 1));
      job_.stop.throwIfRequested();
      const std::optional<Candidate> candidate = proposer.next();
      if (!candidate) {
        isCutShort_ = proposer.missedSome();
        return;
      }
      logTo(tunerLog(), "candidate: {}", fmt::join(toStrings(candidate->steps), "; "));
      try {
        const double before = deadline_.elapsed();
        Runner runner{*candidate, track_->build(candidate->state)};
        const double building = deadline_.elapsed() - before;
        if (!builds.insert(runner.code.version.library).second) {
          logTo(tunerLog(), "its code is that of an earlier candidate");
        } else if (enter(runner)) {
          proposer.adoptLast();
          buildSeconds_ = building;
        }
        reserveTime();
      } catch (const InternalError&) {
        throw;
      } catch (const Error& error) {
        // Its code takes too long to generate, or does not run.
        deadline_.passed().throwIfRequested();
        logTo(tunerLog(), "it failed: {}", error.what());
        failure_ = error.what();
      }
    }
  }

  /// Times a candidate, and returns whether it is the best.
  bool enter(Runner& runner) {
    runner.elsewhere = others_->factorFor(runner.state, runner.code);
    const double limit =
        runners_.empty() ? 3 * start_.seconds
                         : std::min(hopeless * runners_[0].score() / runner.elsewhere,
                                    std::max(3 * start_.seconds, hopeless * runners_[0].seconds));
    if (runner.elsewhere < HUGE_VAL)
      runner.seconds = time(runner.code, searched_, limit).value_or(HUGE_VAL);
    if (runners_.empty() && runner.seconds <= limit)
      chooseSearchSizes(runner);
    const bool leads =
        runner.seconds < HUGE_VAL && (runners_.empty() || beats(runner, runners_[0]));
    if (leads)
      beats(runner, start_);
    if (runner.seconds < HUGE_VAL)
      logTo(tunerLog(), "it took {}, and {}", formatSeconds(runner.seconds),
            leads ? "leads" : "does not lead");
    else
      logTo(tunerLog(), "it was cut off at {}", formatSeconds(limit));
    runner.trial = static_cast<int>(progress_.trials.size());
    double weights = 1;
    for (const SizeSet& set : otherSets_)
      weights += set.weight;
    progress_.trials.push_back({toStrings(runner.steps), deadline_.elapsed(),
                                std::pow(start_.seconds / runner.score(), 1 / weights)});
    if (runner.seconds < HUGE_VAL)
      runners_.insert(leads ? runners_.begin() : runners_.end(), runner);
    return leads;
  }

  /// A narrow lead may be the machine's doing, so both run again.
  bool beats(Runner& challenger, Runner& holder) {
    constexpr double clear = 1.2;
    const double margin = marginFor(challenger, holder);
    const auto ahead = [&] { return margin * challenger.score() < holder.score(); };
    if (ahead() && clear * challenger.score() > holder.score()) {
      const double limit = 2 * std::max(holder.seconds, challenger.seconds);
      const double held = time(holder.code, searched_, limit).value_or(limit);
      const double again = time(challenger.code, searched_, limit).value_or(limit);
      holder.seconds = (std::min(held, holder.seconds) + held) / 2;
      challenger.seconds = (std::min(again, challenger.seconds) + again) / 2;
    }
    return ahead();
  }

  /// What is best at smaller sizes need not be best at the full ones.
  void raceFinalists() {
    const auto count = std::min<long>(finalists(), std::ssize(runners_));
    if (!winner() || count < 2)
      return;
    report("Racing the finalists at full size");
    // The first candidate was planned for the full sizes, so it races however it did at smaller.
    const auto rank = [](const Runner& one) { return one.trial == 0 ? 0 : one.score(); };
    std::ranges::sort(runners_.begin() + 1, runners_.end(), {}, rank);
    double best = HUGE_VAL;
    for (long k = 0; k < count && leastGain * rank(runners_[k]) < start_.seconds; ++k) {
      const double factor = runners_[k].elsewhere;
      if (const std::optional<double> seconds =
              time(runners_[k].code, track_->full(), std::min(best / factor, budget_))) {
        best = *seconds * factor / leastGain;
        runners_[k].seconds = runners_[0].score() / factor; // It takes over the lead on the start.
        std::swap(runners_[0], runners_[k]);
      }
    }
  }

  Measurement measure(const State& state, const Sizes& sizes) const {
    RunSettings settings = job_.settings.run;
    settings.seconds = timingSeconds();
    settings.sizes = sizes;
    return Bench(setupWith(settings, job_.cancel)).measure(state, {});
  }

  std::string whyNothingWasTimed() const {
    return !failure_.empty()
               ? "No candidate could be built and run: " + failure_.substr(0, failure_.find('\n'))
           : isCutShort_ ? "The search ended before its first result; give it more time."
                         : "No legal step was found that changes the code.";
  }

  TuneResult confirm(const std::vector<OtherSizes::Set>& sets) {
    report("Verifying");
    const Runner& best = winner() ? *winner() : start_;
    TuneResult result{toStrings(best.steps),
                      measure(best.state, isReduced_ ? confirmed_ : job_.settings.run.sizes),
                      progress_.trials};
    Measurement& measured = result.measurement;
    std::string elsewhere;
    for (const OtherSizes::Set& set : sets) {
      if (!winner() || !measured.verified)
        break;
      isReduced_ = isReduced_ || set.timed != set.full;
      elsewhere += fmt::format(" At {}, ", describe(set.timed));
      if (!allows(best.state, set.timed)) {
        elsewhere += "its guard runs the original.";
        continue;
      }
      const Measurement& other = result.elsewhere.emplace_back(measure(best.state, set.timed));
      elsewhere += fmt::format("it is {}.", describeSpeedup(other));
      if (!other.verified)
        measured = other;
    }
    const std::size_t count = result.trials.size();
    result.summary = fmt::format("Timed {} candidate{} in {:.0f} s. ", count, count == 1 ? "" : "s",
                                 deadline_.elapsed());
    if (count == 0) {
      result.summary += whyNothingWasTimed();
    } else if (!winner()) {
      result.summary += "None is faster than the starting point.";
    } else if (!measured.verified) {
      result.summary += "The fastest could not be verified, so there is no recipe.";
      result.recipe.clear();
    } else if (measured.speedup < 1 && !measured.measurable() && searched_ == confirmed_ &&
               sets.empty()) {
      result.summary += "None is measurably faster than the original.";
      result.recipe.clear();
    } else {
      result.summary += fmt::format("Beside the original, the best is {}.{}",
                                    describeSpeedup(measured), elsewhere);
    }
    if (isReduced_)
      result.summary += " The original is too slow for this budget, so it was compared at smaller "
                        "sizes.";
    return result;
  }

  const Job& job_;
  std::vector<SizeSet> otherSets_;
  double budget_;
  Deadline deadline_;
  std::optional<Track> track_;
  std::optional<OtherSizes> others_;
  Runner start_;
  std::vector<Runner> runners_; ///< The best comes first.
  TuneProgress progress_;
  Sizes searched_;
  Sizes confirmed_;            ///< Those of the last measurement.
  std::string failure_;        ///< Of the last candidate that did not build or run.
  bool isCutShort_ = false;    ///< By the budget, by a time limit or on request.
  bool isReduced_ = false;     ///< They are not the full ones.
  double originalSeconds_ = 0; ///< At those.
  double buildSeconds_ = 0.3;  ///< For the best.
};

} // namespace

TuneResult tune(const Job& job) {
  std::vector<SizeSet> sets = job.settings.sizeSets;
  if (sets.empty())
    return Tuner(job, {}).run();
  const auto weightiest = std::ranges::max_element(sets, {}, &SizeSet::weight);
  std::rotate(sets.begin(), weightiest, weightiest + 1);
  const double unit = sets.front().weight;
  for (SizeSet& set : sets) {
    set.sizes.insert(job.settings.run.sizes.begin(), job.settings.run.sizes.end());
    set.weight /= unit;
  }
  Job first = job;
  first.settings.run.sizes = sets.front().sizes;
  return Tuner(first, {sets.begin() + 1, sets.end()}).run();
}

} // namespace espalier::tuner
