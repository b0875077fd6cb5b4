#include "core/search/tuner/proposer.h"

#include "core/model/check.h"
#include "core/model/isl_context.h"
#include "core/search/trial.h"
#include "core/search/tuner/variations.h"

#include <fmt/ranges.h>

#include <numeric>

namespace espalier::tuner {
namespace {

/// The AutomaticStep::opening that a candidate begins with; 0 for none.
long pickOpening(planner::Choices& choices) {
  constexpr double weight = 0.2;
  std::set<long> openings = {0};
  for (const AutomaticStep& step : automaticSteps())
    openings.insert(step.opening);
  return choices.pick("start", {openings.begin(), openings.end()}, weight);
}

} // namespace

Proposer::Proposer(State start, planner::Goal goal, PlanContext context, double timeLimit,
                   unsigned seed, const std::vector<Sizes>& otherSizes)
    : start_(std::move(start)), context_(std::move(context)), timeLimit_(timeLimit), random_(seed) {
  goal.budget = std::make_shared<planner::Budget>(timeLimit, context_.cancel);
  goal.cautious = false; // Candidates are timed at the sizes that count.
  context_.seconds = timeLimit;
  goals_.push_back(goal);
  for (const Sizes& sizes : otherSizes)
    goals_.emplace_back(goal).sizes = sizes;
  planner::Choices choices;
  pickOpening(choices);
  best_.decisions = choices.decisions();
}

std::optional<Candidate> Proposer::next() {
  for (;;) {
    std::optional<planner::Answers> answers = asked_.empty() ? planner::Answers{} : neighbour();
    if (!answers)
      answers = leap();
    if (!answers)
      return std::nullopt;
    if (!asked_.insert(*answers).second)
      continue;
    std::optional<Candidate> candidate = planFor(*answers);
    if (candidate && answers->empty())
      adoptLast();
    if (candidate && !candidate->steps.empty() && given_.insert(toStrings(candidate->steps)).second)
      return candidate;
  }
}

void Proposer::adoptLast() {
  best_ = last_;
  leaps_ = 0;
}

std::optional<planner::Answers> Proposer::neighbour() {
  // An answer that lost beside other answers will probably lose again.
  constexpr double doubt = 15;
  constexpr double leastWeight = 0.004;
  std::optional<planner::Answers> best;
  int* bestAttempts = nullptr;
  double bestScore = 0;
  for (const auto& [question, others, weight] : best_.decisions) {
    double rank = 0;
    for (const long answer : others) {
      planner::Answers answers = best_.answers;
      answers[question] = answer;
      int& attempts = attempts_[{question, answer}];
      const double score = weight * (1 + random() / 2) / ++rank / (1 + doubt * attempts);
      if (weight >= leastWeight && score > bestScore && !asked_.contains(answers)) {
        best = answers;
        bestScore = score;
        bestAttempts = &attempts;
      }
    }
  }
  if (bestAttempts)
    ++*bestAttempts;
  return best;
}

std::optional<planner::Answers> Proposer::leap() {
  constexpr int mostLeaps = 16;
  constexpr double changes = 3;
  if (++leaps_ > mostLeaps)
    return std::nullopt;
  double total = 0;
  for (const planner::Decision& decision : best_.decisions)
    total += decision.weight;
  planner::Answers answers = best_.answers;
  for (const auto& [question, others, weight] : best_.decisions)
    if (!others.empty() && random() * total < changes * weight)
      answers[question] = others[random_() % others.size()];
  return answers;
}

std::optional<Candidate> Proposer::planFor(const planner::Answers& answers) {
  planner::Choices choices(answers);
  logTo(tunerLog(), "planning with the answers {}", answers);
  std::optional<Candidate> candidate;
  try {
    // An opening, a plan and its variation may each take the time limit.
    runLimited(context_.cancel, 3 * timeLimit_, [&] {
      constexpr double weight = 0.5;
      std::vector<long> sets(goals_.size());
      std::iota(sets.begin(), sets.end(), 0);
      const long goal = choices.pick("sizes", sets, weight);
      if (const Start* start = startAt(pickOpening(choices), goal)) {
        const planner::Planned planned = start->planner.plan(choices);
        missedSome_ = missedSome_ || goals_[goal].budget->ranOut();
        Candidate plan = {start->steps, planned.state};
        std::ranges::copy(planned.steps, std::back_inserter(plan.steps));
        candidate = varied(start_, plan, goals_[goal], choices);
      }
    });
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    context_.cancel.throwIfRequested();
    candidate.reset();
    missedSome_ = missedSome_ || dynamic_cast<const TimedOut*>(&error) != nullptr;
    logTo(tunerLog(), "there is no such plan: {}", error.what());
  }
  last_ = {answers, choices.decisions()};
  return candidate;
}

const Proposer::Start* Proposer::startAt(long which, long goal) {
  const auto [entry, isNew] = starts_.try_emplace({which, goal});
  std::optional<Start>& start = entry->second;
  if (isNew && which == 0) {
    start = {{}, planner::Planner(start_, goals_[goal])};
  } else if (isNew) {
    const auto opening = std::ranges::find(automaticSteps(), which, &AutomaticStep::opening);
    ensure(opening != automaticSteps().end(), "each opening is an automatic step");
    const StepCalls steps = planStep(start_, makeCall(*opening), context_).steps;
    const auto concedes = [](const StepCall& step) { return step.traits().concedes; };
    if (steps.empty())
      logTo(tunerLog(), "{} changes nothing", opening->verb);
    else if (!goals_[goal].reassociate && std::ranges::any_of(steps, concedes))
      logTo(tunerLog(), "{} would reassociate, which is not allowed", opening->verb);
    else if (const std::optional<State> state = tryLegalSteps(start_, steps, tunerLog()))
      start = {steps, planner::Planner(*state, goals_[goal])};
  }
  return start ? &*start : nullptr;
}

/// From 0 to 1. The standard's distributions differ between libraries.
double Proposer::random() {
  return static_cast<double>(random_()) / (static_cast<double>(std::mt19937::max()) + 1);
}

} // namespace espalier::tuner
