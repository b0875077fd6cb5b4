#pragma once

#include "core/frontend/ir/outline.h"

namespace espalier::ir {

/// How a loop's iterator runs: it is `start` in the first iteration and then grows by `step`.
struct Induction {
  PHINode* phi =
      nullptr; ///< Holds the iterator less `offset`. Null if the loop just counts from 0.
  int64_t offset = 0;
  const SCEV* start = nullptr; ///< Of the phi.
  int64_t step = 1;
  bool mayWrap = false; ///< The phi holds only the iterator's low bits.
  std::string label;    ///< The source's name for it, if any.
};

/// What scalar evolution tells of the integers of an outlined stretch.
class ScalarFacts {
public:
  ScalarFacts(const Outline& outline, Analyses& analyses, const Region& region);

  ScalarEvolution& evolution() const { return analyses_.evolution; }
  Loop* loopOf(const Instruction& instruction) const {
    return analyses_.loops.getLoopFor(instruction.getParent());
  }
  const Induction& inductionOf(const Loop* loop) const { return inductions_.at(loop); }
  /// The loop around `scope` whose iterator the value holds, or null.
  const Loop* loopIterating(const Value* value, const Loop* scope) const;

  /// Whether, inside `scope`, this is a closed formula in the arguments and the loops' counts.
  bool isFormula(const Value* value, Loop* scope) const;
  /// Whether a statement inside `scope` can compute it from those, whoever computed it before.
  bool isRecomputable(const Value* value, Loop* scope) const;
  /// Whether it is quasi-affine in those.
  bool isAffine(const SCEV* value, Loop* scope) const;

private:
  Induction findInduction(const Loop& loop, const Outline& outline) const;

  Analyses& analyses_;
  const Region& region_;
  std::map<const Loop*, Induction> inductions_;
  mutable std::map<std::pair<const Value*, const Loop*>, bool> recomputable_;
};

} // namespace espalier::ir
