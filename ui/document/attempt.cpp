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

Steps concatenated(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace espalier::ui
