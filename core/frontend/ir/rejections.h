#pragma once

#include "core/frontend/ir/outline.h"
#include "core/frontend/ir/places.h"

namespace espalier::ir {

/// Puts Polly's reasons for refusing an outlined stretch into the user's terms.
class Explainer {
public:
  Explainer(const Outline& outline, const LoopInfo& loops, const Places& places)
      : outline_(outline), loops_(loops), places_(places) {}

  Unsupported refusal(const polly::RejectLog* log) const;
  Unsupported unknownArray(const Instruction& access) const;
  /// Polly accepted the stretch, and then gave up on it.
  Unsupported noModel() const;

private:
  std::string at(const Instruction* copy) const;
  Unsupported badBound(const Loop& loop) const;
  Unsupported badCall(const BasicBlock& block) const;

  const Outline& outline_;
  const LoopInfo& loops_;
  const Places& places_;
};

/// For a loop that is no part of a function with one way in and one way out.
Unsupported notEnclosed(const Loop& loop, const Places& places);

/// If an optimiser has vectorised or unrolled a loop of the function, how to get better IR.
std::optional<std::string> adviceOnOptimized(const Function& function);

} // namespace espalier::ir
