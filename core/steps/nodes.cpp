#include "core/steps/raw.h"
#include "core/steps/steps.h"

#include "core/legality/flatten.h"

#include <fmt/ranges.h>

namespace espalier {
namespace {

Path bandNode(const State& state, Arguments& arguments) {
  Path path = arguments.node();
  if (!state.tree.at(path).as<Band>())
    throw NotApplicable(fmt::format("{} is a {} node, not a band", toString(path),
                                    toString(state.tree.at(path).type())));
  return path;
}

State deleteNode(const State& state, Arguments& arguments) {
  const Path path = arguments.node();
  const Tree& node = state.tree.at(path);
  if (path.empty() || node.children().size() != 1)
    throw NotApplicable(fmt::format(
        "cannot delete the {} node at {}: only a node below the root with one child can go",
        toString(node.type()), toString(path)));
  if (node.as<Expansion>())
    return state.with(withoutExpansion(state.tree, path).replaced(path, node.child()));
  const Path parent(path.begin(), path.end() - 1);
  if (!state.tree.at(parent).branches())
    return state.with(state.tree.replaced(path, node.child()));
  std::vector<Tree> rest = state.tree.at(parent).children();
  if (rest.size() == 1)
    return state.with(state.tree.replaced(parent, node.child()));
  rest.erase(rest.begin() + path.back());
  return state.with(state.tree.replaced(parent, Tree(state.tree.at(parent).content(), rest)));
}

State splice(const State& state, Arguments& arguments) {
  const Path path = arguments.node();
  const Tree& node = state.tree.at(path);
  const bool nested = path.size() >= 2 &&
                      state.tree.at({path.begin(), path.end() - 2}).type() == NodeType::Sequence;
  if (node.type() == NodeType::Sequence && nested)
    return state.with(replacedFlat(state.tree, path, node));
  const auto nests = [](const Tree& filter) { return filter.child().type() == NodeType::Sequence; };
  if (node.type() != NodeType::Sequence || std::ranges::none_of(node.children(), nests))
    throw NotApplicable(fmt::format(
        "cannot splice {}: it is no sequence directly in or around another", toString(path)));
  return state.with(state.tree.replaced(path, sequenceOf(branchesOf(node))));
}

Tree gisted(const Tree& node, const isl::union_set& instances) {
  if (node.children().empty() || node.as<Extension>() || node.as<Expansion>())
    return node;
  Tree::Content content = node.content();
  isl::union_set passed = instances;
  if (auto* filter = std::get_if<Filter>(&content)) {
    passed = instances.intersect(filter->instances);
    filter->instances = filter->instances.gist(instances);
  } else if (auto* band = std::get_if<Band>(&content)) {
    for (Loop& loop : band->loops)
      loop.value = restricted(loop.value.gist(instances), instances);
  }
  std::vector<Tree> children;
  for (const Tree& child : node.children())
    children.push_back(gisted(child, passed));
  return {content, children};
}

State gist(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  const isl::union_set instances = instancesAt(state.tree, path);
  return state.with(
      state.tree.replaced(path, gisted(pruned(state.tree.at(path), instances), instances)));
}

State setSchedule(const State& state, Arguments& arguments) {
  const Path path = bandNode(state, arguments);
  const std::vector<Loop> typed = readLoops(state, arguments, path);
  const Tree tree = withBand(state.tree, path, [&](Band& band) {
    band.loops.resize(std::min(band.loops.size(), typed.size()));
    for (std::size_t member = 0; member < typed.size(); ++member) {
      if (member == band.loops.size())
        band.loops.push_back(typed[member]);
      band.loops[member].value = typed[member].value;
      band.loops[member].tileSize = 0;
    }
    forgetClaims(band);
  });
  return state.with(withLoopNames(*state.program, tree));
}

Proposal proposeSchedule(const State& state, const Selection& selection) {
  const Path path = selectedNode(selection);
  const auto* band = state.tree.at(path).as<Band>();
  if (!band)
    throw NotApplicable("select a loop or a band first");
  std::vector<std::string> members;
  for (const Loop& loop : band->loops)
    members.push_back(bareText(toText(restricted(loop.value, instancesAt(state.tree, path)))));
  return {toString(path), fmt::format("[{}]", fmt::join(members, ", "))};
}

State setPermutable(const State& state, Arguments& arguments) {
  const Path path = bandNode(state, arguments);
  return state.with(withBand(state.tree, path, [&](Band& band) {
    band.permutable = band.asserted = arguments.onOrOff();
  }));
}

State setCoincident(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  return state.with(withLoop(
      state.tree, loop, [&](Loop& own) { own.coincident = own.asserted = arguments.onOrOff(); }));
}

} // namespace

StepList nodeSteps() {
  return {
      {{"delete",
        {arg::node()},
        "Nodes",
        "Removes NODE and keeps what is below it. A child of a sequence or set goes with all that "
        "is below it."},
       deleteNode,
       onNode()},
      {{"splice",
        {arg::node()},
        "Nodes",
        "Flattens the sequence NODE into the sequence around it, or those directly in it into "
        "NODE."},
       splice,
       onNode()},
      {{"gist",
        {arg::node()},
        "Nodes",
        "Simplifies the filters and schedules from NODE down, given the instances that reach "
        "them."},
       gist,
       onNode()},
      {{"set-schedule",
        {arg::node(), arg::of(ArgumentKind::IslText, "schedule")},
        "Nodes",
        "Replaces the schedule of the band NODE. Its loops keep their names."},
       setSchedule,
       proposeSchedule},
      {{"set-permutable",
        {arg::node(), arg::onOrOff()},
        "Nodes",
        "Claims that the band's loops can be freely interchanged. Verdicts check the claim.",
        {.reach = Reach::WholeNest}},
       setPermutable,
       onNode("on")},
      {{"set-coincident",
        {arg::loop(), arg::onOrOff()},
        "Nodes",
        "Claims that LOOP carries no dependence. Verdicts check the claim.",
        {.effect = Effect::ClaimsIndependence}},
       setCoincident,
       onLoop("on")},
  };
}

} // namespace espalier
