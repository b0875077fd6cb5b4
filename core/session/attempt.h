#pragma once

// Taking steps. The window, the command line and the library all do it here.

#include "core/engine/engine.h"
#include "core/workspace/history.h"

#include <optional>

namespace espalier {

/// Steps as the user asked for them, plain or automatic.
struct StepRequest {
  Steps steps;
  Steps forced; ///< Those of them, or of their plans, that are taken whatever their verdicts.
};

/// An automatic step, and what it stood for.
struct PlannedStep : Plan {
  std::string step;
  std::size_t first = 0; ///< The position of its first step among those judged.
  NamedPlan named;       ///< Those of its steps that were taken, in stages.
};

/// How far a request got.
struct Attempt {
  struct Stop {
    std::string step;
    std::optional<Verdict> verdict; ///< Empty if the step does not apply.
    std::string whyNot;             ///< Then, why not.
    int line = 0;                   ///< And the source line concerned, or 0.
    double ms = 0;                  ///< To reach the verdict.
    Steps rest;                     ///< The steps after it.
  };
  std::vector<StepResult> taken; ///< Plain steps only.
  std::optional<Stop> stop;
  std::vector<PlannedStep> plans;

  /// The steps that were taken, and then any that was judged and refused.
  Steps judged() const;
  /// Those of all plans.
  std::vector<std::string> notes() const;
};

/// Judges the steps in turn after `before`, up to the first that is refused or does not apply. An
/// automatic step is planned for `settings`, and stands for the plain steps of its plan.
/// Only planning reports progress.
Attempt attempt(Engine& engine, Steps before, const StepRequest& request,
                const RunSettings& settings, const Cancel& cancel = {},
                const Progress& progress = {});

/// Adds the steps that an attempt from the state `from` took, and goes to the state reached.
void record(History& history, int from, const Attempt& outcome);

Steps concatenated(Steps first, const Steps& second);

} // namespace espalier
