#pragma once

#include "core/frontend/ir/invariants.h"
#include "core/frontend/ir/outline.h"

namespace espalier::ir {

/// A condition that holds whenever the stretch starts.
struct Fact {
  Value* condition = nullptr;
  bool holds = true;
};

/// What an outlined stretch is made of.
struct Boundary {
  std::vector<Port> ports;              ///< Inputs, outputs, locals.
  std::map<const Value*, int> inputs;   ///< Positions in `ports`; equal values share one.
  ValueSet kept;                        ///< The stretch's instructions that are needed.
  SetVector<Instruction*> prologue;     ///< From before the stretch, operands first.
  std::vector<Instruction*> repeatable; ///< As in Outline.
  std::vector<Fact> facts;
  bool hasPromises = false;
};

Boundary findBoundary(const Stretch& stretch, Analyses& analyses);

} // namespace espalier::ir
