#include "core/steps/step.h"

#include "core/model/names.h"

namespace espalier {

LoopRef selectedLoop(const Selection& selection) {
  if (selection.loops.empty())
    throw NotApplicable("select a loop first");
  return selection.loops.front();
}

const Statement& selectedStatement(const Selection& selection) {
  if (selection.statements.empty())
    throw NotApplicable("select a statement first");
  return *selection.statements.front();
}

Path selectedNode(const Selection& selection) {
  if (!selection.node)
    throw NotApplicable("select a node first");
  return *selection.node;
}

decltype(Step::propose) onLoop(const std::string& defaults) {
  return [defaults](const State& state, const Selection& selection) {
    return Proposal{loopTarget(state, selectedLoop(selection)), defaults};
  };
}

decltype(Step::propose) onNode(const std::string& defaults) {
  return [defaults](const State&, const Selection& selection) {
    return Proposal{toString(selectedNode(selection)), defaults};
  };
}

} // namespace espalier
