#pragma once

#include "core/legality/violation.h"
#include "core/search/solve.h"

namespace espalier {

/// A step, taken apart.
struct Aim {
  std::vector<std::string> words;

  explicit Aim(const std::string& step);
  const std::string& verb() const { return words.front(); }
  std::string text() const;
};

/// Steps that may clear the way, and what then stands for the refused step.
struct Remedy {
  StepTexts first;
  std::optional<Aim> instead; ///< None if it is the same step.
};

/// What is worth trying for a step that leads from `state` to these violations, the likeliest
/// first.
std::vector<Remedy> remediesForViolations(const State& state, const Aim& aim, const State& refused,
                                          const std::vector<Violation>& violations);

/// The same for a step that does not apply, given what its refusal suggests.
std::vector<Remedy> remediesForMisfit(const State& state, const Aim& aim,
                                      const StepTexts& suggested);

} // namespace espalier
