#include "core/session/attempt.h"

#include "core/explain/stages.h"

#include <algorithm>
#include <deque>

namespace espalier {
namespace {

struct Queued {
  std::string step;
  bool forced = false;
};

/// `steps` lead to the state that the attempt reached.
void nameStages(Engine& engine, const Steps& steps, Attempt& outcome, const RunSettings& settings,
                const Cancel& cancel) {
  const auto start = steps.end() - std::ssize(outcome.taken);
  for (PlannedStep& plan : outcome.plans) {
    const auto first = start + static_cast<long>(plan.first);
    const auto last = first + std::min(std::ssize(plan.steps), steps.end() - first);
    plan.named = {plan.step, plan.notes,
                  stagesOf(engine, {steps.begin(), first}, {first, last}, settings, cancel)};
  }
}

} // namespace

Attempt attempt(Engine& engine, Steps before, const StepRequest& request,
                const RunSettings& settings, const Cancel& cancel, const Progress& progress) {
  const auto isForced = [&](const std::string& step) {
    return std::ranges::count(request.forced, step) > 0;
  };
  std::deque<Queued> queue;
  for (const std::string& step : request.steps)
    queue.push_back({step, isForced(step)});

  Attempt outcome;
  while (!queue.empty() && !outcome.stop) {
    const auto [step, forced] = queue.front();
    queue.pop_front();
    try {
      if (isAutomatic(step)) {
        const Plan plan = engine.plan(before, step, targetFor(settings), cancel, progress);
        outcome.plans.push_back({plan, step, outcome.taken.size()});
        if (!plan.whyIllegal.empty() && !forced) {
          outcome.stop = {step, Verdict{Verdict::Kind::Illegal, std::nullopt, plan.whyIllegal}};
          break;
        }
        if (!plan.whyIllegal.empty())
          outcome.plans.back().notes.push_back("Forced, although " + plan.whyIllegal + '.');
        for (auto plain = plan.steps.rbegin(); plain != plan.steps.rend(); ++plain)
          queue.push_front({*plain, forced});
        continue;
      }
      StepResult result = engine.apply(before, step, cancel);
      if (result.verdict.refused() && !forced && !isForced(result.step)) {
        outcome.stop = {.step = result.step, .verdict = result.verdict, .ms = result.ms};
      } else {
        before.push_back(result.step);
        outcome.taken.push_back(std::move(result));
      }
    } catch (const NotApplicable& refusal) {
      outcome.stop = {.step = step, .whyNot = refusal.what(), .line = refusal.line()};
    } catch (const TimedOut& timeout) {
      outcome.stop = {.step = step, .whyNot = timeout.what()};
    }
  }
  for (const Queued& left : queue)
    outcome.stop->rest.push_back(left.step);
  nameStages(engine, before, outcome, settings, cancel);
  return outcome;
}

void record(History& history, int from, const Attempt& outcome) {
  std::vector<int> states = {from};
  for (const StepResult& result : outcome.taken)
    states.push_back(history.extend(states.back(), result.step, result.verdict));
  for (const PlannedStep& plan : outcome.plans)
    if (!plan.named.stages.empty())
      history.setPlan(states.at(plan.first + plan.named.steps()), plan.named);
  history.goTo(states.back());
}

Steps Attempt::judged() const {
  Steps steps;
  for (const StepResult& result : taken)
    steps.push_back(result.step);
  if (stop && stop->verdict)
    steps.push_back(stop->step);
  return steps;
}

std::vector<std::string> Attempt::notes() const {
  std::vector<std::string> all;
  for (const PlannedStep& plan : plans)
    all.insert(all.end(), plan.notes.begin(), plan.notes.end());
  return all;
}

Steps concatenated(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace espalier
