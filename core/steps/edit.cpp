#include "core/steps/edit.h"

#include <fmt/ranges.h>

namespace espalier {

Tree withBand(const Tree& root, const Path& path, const std::function<void(Band&)>& change) {
  Band band = *root.at(path).as<Band>();
  change(band);
  return root.replaced(path, root.at(path).withContent(std::move(band)));
}

Tree withLoop(const Tree& root, const LoopRef& loop, const std::function<void(Loop&)>& change) {
  return withBand(root, loop.band, [&](Band& band) { change(band.loops[loop.member]); });
}

Tree withValue(const Tree& root, const LoopRef& loop, const isl::union_pw_aff& value) {
  return withBand(root, loop.band, [&](Band& band) {
    band.loops[loop.member].value = value;
    band.loops[loop.member].tileSize = 0;
    forgetClaims(band);
  });
}

void forgetClaims(Band& band) {
  band.permutable = band.permutable && band.asserted;
  for (Loop& loop : band.loops)
    loop.coincident = loop.coincident && loop.asserted;
}

Edited startBand(const Tree& root, const LoopRef& loop) {
  if (loop.member == 0)
    return {root, loop.band};
  const Tree& node = root.at(loop.band);
  Band outer = *node.as<Band>();
  Band inner = outer;
  outer.loops.erase(outer.loops.begin() + loop.member, outer.loops.end());
  inner.loops.erase(inner.loops.begin(), inner.loops.begin() + loop.member);
  if (outer.isolated) {
    const bool needsInner = isl_map_involves_dims(outer.isolated->unwrap().get(), isl_dim_out,
                                                  loop.member, inner.loops.size()) == isl_bool_true;
    (needsInner ? outer : inner).isolated.reset();
  }
  return {root.replaced(loop.band, Tree(outer, Tree(inner, node.child()))), loop.band + 0};
}

Edited ownBand(const Tree& root, const LoopRef& loop) {
  Edited edited = startBand(root, loop);
  if (edited.tree.at(edited.path).as<Band>()->loops.size() > 1)
    edited.tree = startBand(edited.tree, {edited.path, 1}).tree;
  return edited;
}

std::vector<Branch> branchesOf(const Tree& sequence) {
  std::vector<Branch> branches;
  for (const Tree& child : sequence.children())
    branches.emplace_back(child.as<Filter>()->instances, child.child());
  return branches;
}

Tree sequenceOf(const std::vector<Branch>& branches) {
  if (branches.size() == 1)
    return branches.front().second;
  std::vector<Tree> children;
  for (const auto& [filter, below] : branches) {
    if (below.type() != NodeType::Sequence) {
      children.emplace_back(Filter{filter}, below);
      continue;
    }
    for (const auto& [inner, rest] : branchesOf(below))
      if (const isl::union_set both = inner.intersect(filter); !both.is_empty())
        children.emplace_back(Filter{both}, rest);
  }
  return children.empty() ? Tree() : Tree(Sequence{}, children);
}

Tree replacedFlat(const Tree& root, const Path& path, const Tree& subtree) {
  if (subtree.type() != NodeType::Sequence || path.size() < 2)
    return root.replaced(path, subtree);
  const Path outer(path.begin(), path.end() - 2);
  if (root.at(outer).type() != NodeType::Sequence)
    return root.replaced(path, subtree);
  std::vector<Branch> branches = branchesOf(root.at(outer));
  branches[path[outer.size()]].second = subtree;
  return root.replaced(outer, sequenceOf(branches));
}

Tree flattenedSequences(const Tree& tree) {
  Tree result = tree;
  for (int position = 0; position < std::ssize(tree.children()); ++position)
    result = result.withChild(position, flattenedSequences(tree.child(position)));
  const auto nests = [](const Tree& filter) { return filter.child().type() == NodeType::Sequence; };
  return result.type() == NodeType::Sequence && std::ranges::any_of(result.children(), nests)
             ? sequenceOf(branchesOf(result))
             : result;
}

Tree pruned(const Tree& subtree, const isl::union_set& instances) {
  if (subtree.children().empty() || subtree.as<Extension>() || subtree.as<Expansion>())
    return subtree;
  if (!subtree.branches())
    return subtree.withChild(0, pruned(subtree.child(), instances));
  std::vector<Branch> kept;
  bool same = true;
  for (const auto& [filter, below] : branchesOf(subtree)) {
    const isl::union_set passed = filter.intersect(instances);
    const bool taken = !passed.is_empty();
    if (taken)
      kept.emplace_back(filter, pruned(below, passed));
    same = same && taken && kept.back().second.sameTree(below);
  }
  if (same)
    return subtree;
  if (subtree.type() == NodeType::Sequence || kept.size() < 2)
    return sequenceOf(kept);
  std::vector<Tree> children;
  for (const auto& [filter, below] : kept)
    children.emplace_back(Filter{filter}, below);
  return {Unordered{}, children};
}

Tree inParts(const State& state, const LoopRef& loop, const std::vector<isl::union_set>& parts,
             std::size_t kept) {
  const auto [tree, path] = startBand(state.tree, loop);
  const isl::union_set instances = instancesAt(tree, path);
  std::set<std::string> taken = loopNames(tree);
  std::vector<Branch> branches;
  for (const isl::union_set& part : parts) {
    Tree copy = pruned(tree.at(path), instances.intersect(part));
    if (branches.size() != kept) {
      copy = withLoop(copy, {}, [&](Loop& own) {
        own.ids = {newLoopId()};
        for (std::string& name : own.names) {
          int number = 2;
          while (!taken.insert(fmt::format("{}_{}", name, number)).second)
            ++number;
          name = fmt::format("{}_{}", name, number);
        }
      });
    }
    branches.emplace_back(part, copy);
  }
  return replacedFlat(tree, path, sequenceOf(branches));
}

Path belowNest(const Tree& root, Path path) {
  while (root.at(path).as<Band>() || root.at(path).as<Mark>())
    path.push_back(0);
  return path;
}

bool tilesOf(const Placement& placement, std::size_t tile, std::size_t point) {
  const Level& outer = placement.levels[tile];
  const Level& inner = placement.levels[point];
  const long size = outer.value ? outer.loop()->tileSize : 0;
  return size != 0 && inner.value &&
         placement.instances.is_subset(
             inner.value->scale_down(size).floor().scale(size).eq_set(*outer.value));
}

std::string statementsAt(const State& state, const Path& path) {
  constexpr std::size_t most = 4;
  std::vector<std::string> names;
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, path)))
    names.push_back(statement->name);
  if (names.size() < 2)
    return names.empty() ? "its statements" : names.front();
  const std::string last = names.size() > most ? "others" : names.back();
  names.resize(std::min(names.size(), most) - 1);
  return fmt::format("{} and {}", fmt::join(names, ", "), last);
}

void refuse(const State& state, const LoopRef& loop, const std::string& message,
            const StepCalls& remedy) {
  throw Misfit(message, loopAt(state.tree, loop).lines.first, remedy);
}

void refuseNode(const Tree& root, const Path& path, const std::string& aim) {
  const Tree& node = root.at(path);
  throw Misfit(
      fmt::format("cannot {}: the {} node at {} is in the way", aim, toString(node.type()),
                  toString(path)),
      0,
      {node.as<Extension>() ? makeCall("hoist-extensions") : makeCall("delete", {toString(path)})});
}

void refuseImperfect(const State& state, const LoopRef& loop, const std::string& aim) {
  const Path end = belowNest(state.tree, loop.band);
  const std::string& last = nameOf(state, perfectNest(state.tree, loop).back());
  if (state.tree.at(end).type() == NodeType::Leaf)
    refuse(state, loop, fmt::format("cannot {}: there is no loop inside {}", aim, last));
  if (!state.tree.at(end).branches())
    refuseNode(state.tree, end, aim);
  refuse(state, loop,
         fmt::format("cannot {}: {} are not in one perfect nest inside {}", aim,
                     statementsAt(state, end), last),
         {makeCall("distribute", {loopTarget(state, loop)})});
}

void requireNoReshaping(const Tree& root, const Path& path, const std::string& aim) {
  root.walk([&](const Tree& node, const Path& here) {
    if (isPrefix(path, here) && (node.as<Extension>() || node.as<Expansion>()))
      refuseNode(root, here, aim);
  });
}

} // namespace espalier
