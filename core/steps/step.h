#pragma once

#include "core/steps/arguments.h"

#include <functional>
#include <vector>

namespace espalier {

/// What the user has picked in the tree, in order.
struct Selection {
  std::vector<LoopRef> loops;
  std::vector<const Statement*> statements;
  std::optional<Path> node; ///< Of the first pick, whatever it is.
};

/// Arguments for a step on a selection.
struct Proposal {
  std::string targets;
  std::string editable; ///< Numbers and the like, with good defaults.
};

/// An entry of the catalog.
struct Step : StepSignature {
  std::function<State(const State&, Arguments&)> apply;
  /// Throws NotApplicable if the selection does not fit.
  std::function<Proposal(const State&, const Selection&)> propose;
};

/// Each throws NotApplicable, asking for what is not selected.
LoopRef selectedLoop(const Selection& selection);
const Statement& selectedStatement(const Selection& selection);
Path selectedNode(const Selection& selection);

/// For a step that takes the selection and then these defaults.
decltype(Step::propose) onLoop(const std::string& defaults = {});
decltype(Step::propose) onNode(const std::string& defaults = {});

} // namespace espalier
