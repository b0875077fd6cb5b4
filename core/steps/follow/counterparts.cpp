#include "core/steps/follow/counterparts.h"

#include "core/model/error.h"
#include "core/model/names.h"

#include <fmt/format.h>

namespace espalier {
namespace {

using NameSet = std::set<std::string>;

[[noreturn]] void refuseGone(const std::string& what) {
  throw NotApplicable(what + " is no longer in the source, or cannot be told from another");
}

/// The statements that pass the node.
NameSet statementsBelow(const State& state, const Path& path) {
  NameSet names;
  for (const Statement* statement : state.program->statementsIn(
           instancesAt(state.tree, state.tree.at(path).as<Filter>() ? path + 0 : path)))
    names.insert(statement->name);
  return names;
}

/// The new names of those old statements that have one.
NameSet renamed(const Correspondence& matched, const NameSet& old) {
  NameSet names;
  for (const std::string& name : old)
    if (const auto found = matched.statements.find(name); found != matched.statements.end())
      names.insert(found->second);
  return names;
}

bool meet(const NameSet& a, const NameSet& b) {
  return std::ranges::any_of(a, [&](const std::string& name) { return b.contains(name); });
}

bool corresponds(const Correspondence& matched, const Loop& old, const Loop& now) {
  return std::ranges::all_of(old.ids, [&](LoopId id) {
    return matched.loops.contains(id) && now.has(matched.loops.at(id));
  });
}

/// Copies that hold the same statements, as in the two parts of a cut, are told by their order.
template <typename Place>
std::optional<Place> atSameRank(const Place& old, const std::vector<Place>& peers,
                                const std::vector<Place>& candidates) {
  const auto rank = std::ranges::find(peers, old);
  if (rank == peers.end() || peers.size() != candidates.size())
    return std::nullopt;
  return candidates[rank - peers.begin()];
}

/// The loops around a node, and those of a band itself.
std::vector<LoopRef> loopsDownTo(const Tree& root, const Path& path) {
  return loopsAbove(root, root.at(path).as<Band>() ? path + 0 : path);
}

} // namespace

LoopRef Counterparts::loop(const LoopRef& old) const {
  const Loop& own = loopAt(before.tree, old);
  const NameSet held = renamed(matched, statementsBelow(before, old.band));
  std::vector<LoopRef> peers;
  NameSet inOtherCopies;
  for (const LoopRef& other : allLoops(before.tree)) {
    if (!std::ranges::all_of(own.ids,
                             [&](LoopId id) { return loopAt(before.tree, other).has(id); }))
      continue;
    NameSet names = renamed(matched, statementsBelow(before, other.band));
    if (meet(names, held))
      peers.push_back(other);
    else
      inOtherCopies.merge(names);
  }
  std::vector<LoopRef> candidates = allLoops(after.tree);
  std::erase_if(candidates, [&](const LoopRef& other) {
    if (!corresponds(matched, own, loopAt(after.tree, other)))
      return true;
    const NameSet names = statementsBelow(after, other.band);
    return !meet(names, held) || meet(names, inOtherCopies);
  });
  if (const std::optional<LoopRef> found = atSameRank(old, peers, candidates))
    return *found;
  refuseGone("the loop " + loopTarget(before, old));
}

Path Counterparts::node(const Path& old) const {
  if (old.empty())
    return old;
  const NodeType type = before.tree.at(old).type();
  const NameSet held = renamed(matched, statementsBelow(before, old));
  const std::vector<LoopRef> loops = loopsDownTo(before.tree, old);
  const auto alike = [&](const State& state, const auto& sameLoop, const auto& knownNames) {
    std::vector<Path> paths;
    state.tree.walk([&](const Tree& other, const Path& path) {
      if (other.type() == type &&
          std::ranges::equal(loops, loopsDownTo(state.tree, path), sameLoop) &&
          knownNames(statementsBelow(state, path)) == held)
        paths.push_back(path);
    });
    return paths;
  };
  const std::vector<Path> peers = alike(
      before,
      [&](const LoopRef& a, const LoopRef& b) {
        return loopAt(before.tree, a).ids == loopAt(before.tree, b).ids;
      },
      [&](const NameSet& names) { return renamed(matched, names); });
  const NameSet survivors = renamed(matched, statementsBelow(before, {}));
  const std::vector<Path> candidates = alike(
      after,
      [&](const LoopRef& a, const LoopRef& b) {
        return corresponds(matched, loopAt(before.tree, a), loopAt(after.tree, b));
      },
      [&](NameSet names) {
        std::erase_if(names, [&](const std::string& name) { return !survivors.contains(name); });
        return names;
      });
  if (const std::optional<Path> found = atSameRank(old, peers, candidates); found && !held.empty())
    return *found;
  throw NotApplicable(fmt::format("the edit has changed or removed the {} node at {}",
                                  toString(type), toString(old)));
}

const std::string& Counterparts::statement(const std::string& old) const {
  if (!matched.statements.contains(old))
    refuseGone("the statement " + old);
  return matched.statements.at(old);
}

const std::string& Counterparts::array(const Array& old) const {
  if (!matched.arrays.contains(old.name))
    refuseGone(old.label);
  return matched.arrays.at(old.name);
}

const std::string& Counterparts::parameter(const std::string& old) const {
  if (!matched.parameters.contains(old))
    refuseGone("the parameter " + old);
  return matched.parameters.at(old);
}

} // namespace espalier
