#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

/// The nodes from `top` down to its first sequence, for some statements alone, and then `body`.
Tree copyDownTo(const Tree& top, const isl::union_set& instances, const Tree& body) {
  if (top.branches())
    return body;
  Tree::Content content = top.content();
  if (auto* band = std::get_if<Band>(&content))
    for (Loop& loop : band->loops)
      loop.value = restricted(loop.value, instances);
  return {content, copyDownTo(top.child(), instances, body)};
}

} // namespace

State distribute(const State& state, const LoopRef& loop) {
  const std::string aim = "distribute " + nameOf(state, loop);
  Path below = loop.band;
  for (; !state.tree.at(below).branches(); below.push_back(0)) {
    const Tree& node = state.tree.at(below);
    if (node.type() == NodeType::Leaf)
      refuse(state, loop,
             fmt::format("cannot {}: its body is a single nest, around {}", aim,
                         statementsAt(state, loop.band)));
    if (node.as<Extension>() || node.as<Expansion>())
      refuseNode(state.tree, below, aim);
  }
  const auto [tree, path] = startBand(state.tree, loop);
  const isl::union_set instances = instancesAt(state.tree, below);
  std::vector<Branch> branches;
  for (const auto& [filter, body] : branchesOf(state.tree.at(below)))
    if (const isl::union_set own = filter.intersect(instances); !own.is_empty())
      branches.emplace_back(filter, copyDownTo(tree.at(path), own, body));
  return state.with(replacedFlat(tree, path, sequenceOf(branches)));
}

StepList distributeSteps() {
  return {
      {"distribute", "LOOP", "Loops",
       "Gives each child of the first sequence below LOOP its own copy of LOOP and of the loops "
       "between.",
       [](const State& state, Arguments& arguments) { return distribute(state, arguments.loop()); },
       onLoop()}};
}

} // namespace espalier
