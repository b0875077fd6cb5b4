#pragma once

#include "core/engine/engine.h"

#include <optional>

namespace espalier::ui {

/// How far a list of steps got.
struct Attempt {
  struct Stop {
    std::string step;
    std::optional<Verdict> verdict; ///< Empty if the step does not apply.
    std::string whyNot;             ///< Then, why not.
    Steps rest;                     ///< The steps after it.
  };
  std::vector<StepResult> taken;
  std::optional<Stop> stop;
  Steps automatic;                ///< The automatic steps that were planned.
  std::vector<std::string> notes; ///< Those of their plans.

  /// The steps that were taken, and then any that was judged and refused.
  Steps judged() const;
};

/// Judges `steps` in turn after `before`, up to the first that is refused or does not apply. Those
/// among `forced` are taken whatever their verdict.
Attempt attempt(Engine& engine, Steps before, const Steps& steps, const Steps& forced,
                const Cancel& cancel);

/// The same, with each automatic step replaced by the plain steps of its plan.
Attempt planAndAttempt(Engine& engine, const Steps& before, const Steps& steps, const Steps& forced,
                       int threads, const Cancel& cancel);

Steps concatenated(Steps first, const Steps& second);

} // namespace espalier::ui
