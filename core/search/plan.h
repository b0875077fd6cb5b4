#pragma once

#include "core/steps/call.h"

namespace espalier {

/// What an automatic step stands for, as a recipe records it: plain steps, which replay the same in
/// any release.
struct Plan {
  std::vector<std::string> steps; ///< Empty if there is nothing to gain; the notes then say why.
  std::vector<std::string> notes; ///< Sentences on what was chosen, and why.
  /// Why what the source asks for is wrong as it is written, where no verdict on the steps would
  /// show that. Such a plan counts as illegal.
  std::string whyIllegal;
};

/// The same before it is printed.
struct CallPlan {
  StepCalls steps;
  std::vector<std::string> notes;
  std::string whyIllegal;

  Plan printed() const { return {toStrings(steps), notes, whyIllegal}; }
};

} // namespace espalier
