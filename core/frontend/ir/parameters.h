#pragma once

#include "core/frontend/ir/spaces.h"

namespace espalier::ir {

/// What is known and what is assumed of a nest's parameters.
struct Conditions {
  isl::set known; ///< Without the ranges of their types.
  isl::set valid; ///< Where the model holds: `known`, and every assumption.
  std::vector<AssumptionDescription> assumptions;
};

/// To be called once every subscript has been modelled. Throws Unsupported.
Conditions findConditions(const Spaces& spaces);

/// An assumption that ends in its condition: "what: n >= 0".
AssumptionDescription assumptionThat(const std::string& what, const isl::set& condition);

/// The number that a call in the module passes for the argument.
std::optional<double> valuePassedFor(const Value* argument);

} // namespace espalier::ir
