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

/// The subtree for some statements alone.
Tree onlyFor(const Tree& node, const isl::union_set& instances) {
  Tree::Content content = node.content();
  if (auto* band = std::get_if<Band>(&content))
    for (Loop& loop : band->loops)
      loop.value = restricted(loop.value, instances);
  if (auto* filter = std::get_if<Filter>(&content))
    filter->instances = filter->instances.intersect(instances.universe());
  std::vector<Tree> children;
  for (const Tree& child : node.children())
    children.push_back(onlyFor(child, instances));
  return {content, children};
}

/// Statements that no group names come first, together.
State distributeGroups(const State& state, const LoopRef& loop, Arguments& arguments) {
  const std::string aim = "distribute " + nameOf(state, loop);
  requireNoReshaping(state.tree, loop.band, aim);
  const isl::union_set instances = instancesAt(state.tree, loop.band);
  isl::union_set left = instances.universe();
  std::vector<isl::union_set> groups;
  while (arguments.more()) {
    isl::union_set& group = groups.emplace_back(isl::union_set::empty(left.ctx()));
    for (const Statement* statement : arguments.group()) {
      const isl::union_set own = statement->domain.space().universe_set();
      if (own.is_disjoint(left))
        refuse(state, loop,
               fmt::format("cannot {}: {} is {}", aim, statement->name,
                           own.is_disjoint(instances) ? "not in it" : "named twice"));
      group = group.unite(own);
      left = left.subtract(own);
    }
  }
  if (!left.is_empty())
    groups.insert(groups.begin(), left);
  if (groups.size() < 2)
    refuse(state, loop, fmt::format("cannot {}: one group holds all its statements", aim));
  const auto [tree, path] = startBand(state.tree, loop);
  std::vector<Branch> branches;
  for (const isl::union_set& group : groups) {
    const isl::union_set own = instances.intersect(group);
    branches.emplace_back(group, onlyFor(pruned(tree.at(path), own), own));
  }
  return state.with(replacedFlat(tree, path, sequenceOf(branches)));
}

State distributeStep(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  return arguments.more() ? distributeGroups(state, loop, arguments) : distribute(state, loop);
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
  return {{{"distribute",
            {arg::loop(), arg::of(ArgumentKind::Group, "groups", "GROUP").anyNumber()},
            "Loops",
            "Makes several loops in a row out of LOOP: one for each part of the first body in it "
            "that has several. With groups of statements, such as S0,S2 S1, each group gets a "
            "loop, in that order, after one for all other statements.",
            {.effect = Effect::Distributes, .key = "D"}},
           distributeStep,
           onLoop()}};
}

} // namespace espalier
