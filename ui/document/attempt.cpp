#include "ui/document/attempt.h"

namespace espalier::ui {

Attempt attempt(Engine& engine, Steps before, const Steps& steps, const Steps& forced,
                const Cancel& cancel) {
  Attempt outcome;
  for (auto step = steps.begin(); step != steps.end() && !outcome.stop; ++step) {
    const Steps rest(step + 1, steps.end());
    try {
      StepResult result = engine.apply(before, *step, cancel);
      if (result.verdict.refused() && std::ranges::find(forced, result.step) == forced.end()) {
        outcome.stop = {result.step, result.verdict, {}, rest};
      } else {
        before.push_back(result.step);
        outcome.taken.push_back(std::move(result));
      }
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      outcome.stop = {*step, std::nullopt, error.what(), rest};
    }
  }
  return outcome;
}

Attempt planAndAttempt(Engine& engine, const Steps& before, const Steps& steps, const Steps& forced,
                       int threads, const Cancel& cancel) {
  Attempt outcome;
  for (auto step = steps.begin(); step != steps.end() && !outcome.stop; ++step) {
    const Steps reached = concatenated(before, outcome.judged());
    try {
      const Plan plan = engine.plan(reached, *step, threads, cancel);
      const bool force = std::ranges::count(forced, *step) > 0;
      const Attempt part =
          attempt(engine, reached, plan.steps, force ? plan.steps : forced, cancel);
      outcome.taken.insert(outcome.taken.end(), part.taken.begin(), part.taken.end());
      outcome.stop = part.stop;
      outcome.notes = concatenated(outcome.notes, plan.notes);
      if (isAutomatic(*step))
        outcome.automatic.push_back(*step);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      outcome.stop = {*step, std::nullopt, error.what(), {}};
    }
    if (outcome.stop)
      outcome.stop->rest.insert(outcome.stop->rest.end(), step + 1, steps.end());
  }
  return outcome;
}

Steps Attempt::judged() const {
  Steps steps;
  for (const StepResult& result : taken)
    steps.push_back(result.step);
  if (stop && stop->verdict)
    steps.push_back(stop->step);
  return steps;
}

Steps concatenated(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace espalier::ui
