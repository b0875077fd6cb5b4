#include "core/engine/offers.h"

#include "core/model/names.h"
#include "core/search/automatic.h"
#include "core/search/step_table.h"
#include "core/steps/catalog.h"

namespace espalier {
namespace {

Selection select(const State& state, const std::vector<std::string>& targets) {
  Selection selection;
  for (const std::string& target : targets) {
    const Statement* statement = state.program->findStatement(target);
    const std::vector<Path> leaves =
        statement ? leavesOf(state.tree, *statement) : std::vector<Path>{};
    const bool isNode = target.starts_with('/') && target.find(':') == std::string::npos;
    if (!leaves.empty())
      selection.statements.push_back(statement);
    const Path node = leaves.empty() ? findNode(state, target) : leaves.front();
    if (state.tree.at(node).as<Band>())
      selection.loops.push_back(isNode ? LoopRef{node} : findLoop(state, target));
    selection.node = selection.node.value_or(node);
  }
  return selection;
}

} // namespace

std::vector<StepOffer> offerSteps(const State& state, const std::vector<std::string>& targets) {
  const Selection selection = select(state, targets);
  std::vector<StepOffer> offers;
  for (const Step& step : catalog()) {
    StepOffer& offer = offers.emplace_back(StepOffer{&step});
    try {
      const Proposal proposal = step.propose(state, selection);
      offer.fixed = tidyStep(step.verb + " " + proposal.targets);
      offer.editable = proposal.editable;
      // Where the user types the target, a default that does not apply is no reason to withhold it.
      if (!proposal.targets.empty() || proposal.editable.empty())
        applyStep(state, parseStep(offer.fixed + " " + offer.editable));
    } catch (const NotApplicable& refusal) {
      offer.whyNot = refusal.what();
    }
  }
  return offers;
}

std::vector<StepOffer> offerAutomaticSteps(const Input& input, const State& state) {
  std::vector<StepOffer> offers;
  for (const AutomaticStep& step : automaticSteps())
    offers.push_back({&step, step.whyNot(state, input), step.verb});
  return offers;
}

} // namespace espalier
