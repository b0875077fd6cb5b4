#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

/// Adds the loop inside every nest of `node`.
Tree appended(const Tree& node, const Loop& loop, const isl::union_set& instances) {
  Loop own = loop;
  if (node.type() == NodeType::Leaf) {
    own.value = restricted(loop.value, instances);
    return instances.is_empty() ? node : Tree(Band{{own}}, node);
  }
  if (node.as<Band>() && node.child().type() == NodeType::Leaf) {
    own.value = restricted(loop.value, instances);
    return withBand(node, {}, [&](Band& band) {
      band.loops.push_back(own);
      forgetClaims(band);
    });
  }
  Tree result = node;
  const isl::union_set passed =
      node.as<Filter>() ? instances.intersect(node.as<Filter>()->instances) : instances;
  for (int position = 0; position < std::ssize(node.children()); ++position)
    result = result.withChild(position, appended(node.child(position), loop, passed));
  return result;
}

/// The sequence that separates two nodes, and the children that hold them.
std::tuple<Path, int, int> separation(const Path& a, const Path& b) {
  const auto [x, y] = std::ranges::mismatch(a, b);
  return {Path(a.begin(), x), *x, *y};
}

Path onlyLeaf(const State& state, Arguments& arguments) {
  const auto target = arguments.pathOrStatement();
  if (const auto* path = std::get_if<Path>(&target))
    return *path;
  const Statement& statement = *std::get<const Statement*>(target);
  const std::vector<Path> leaves = leavesOf(state.tree, statement);
  if (leaves.size() != 1)
    throw NotApplicable(
        fmt::format(
            "cannot swap {}: it stands in {} places. Name one by its path, as `show` prints it",
            statement.name, leaves.size()),
        statement.lines.first);
  return leaves.front();
}

State swap(const State& state, Arguments& arguments) {
  const Path a = onlyLeaf(state, arguments);
  const Path b = onlyLeaf(state, arguments);
  if (isPrefix(a, b) || isPrefix(b, a))
    throw NotApplicable("cannot swap: no sequence separates the two");
  const auto [parent, first, second] = separation(a, b);
  const Tree& sequence = state.tree.at(parent);
  return state.with(state.tree.replaced(
      parent,
      sequence.withChild(first, sequence.child(second)).withChild(second, sequence.child(first))));
}

/// The second statement picked, else what follows the selection, else what precedes it.
Proposal proposeSwap(const State& state, const Selection& selection) {
  const auto nameFor = [&](const Path& path) {
    for (const Statement* statement :
         state.program->statementsIn(instancesAt(state.tree, path + 0)))
      if (leavesOf(state.tree, *statement).size() == 1)
        return statement->name;
    return toString(path);
  };
  if (selection.statements.size() > 1)
    return {selection.statements[0]->name + " " + selection.statements[1]->name};
  Path path = selectedNode(selection);
  while (!path.empty() && !state.tree.at({path.begin(), path.end() - 1}).branches())
    path.pop_back();
  if (path.empty())
    throw NotApplicable("there is nothing beside it to swap it with");
  Path other = path;
  other.back() +=
      other.back() + 1 < std::ssize(state.tree.at({path.begin(), path.end() - 1}).children()) ||
              other.back() == 0
          ? 1
          : -1;
  return {nameFor(path) + " " + nameFor(other)};
}

State permute(const State& state, Arguments& arguments) {
  std::vector<LoopRef> wanted = {arguments.loop()};
  do
    wanted.push_back(arguments.loop());
  while (arguments.more());
  std::vector<LoopRef> places = wanted;
  std::ranges::sort(places);
  if (const auto twice = std::ranges::adjacent_find(places); twice != places.end())
    refuse(state, *twice, fmt::format("cannot permute: {} is named twice", nameOf(state, *twice)));
  State result = state;
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (wanted[k] == places[k])
      continue;
    result = interchange(result, places[k], wanted[k]);
    *std::ranges::find(wanted, places[k]) = wanted[k];
    wanted[k] = places[k];
  }
  return result;
}

/// The whole nest, with its outermost loop last.
Proposal proposePermute(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  std::vector<LoopRef> nest = perfectNest(state.tree, loop);
  if (nest.size() < 2)
    refuseImperfect(state, loop, "permute " + nameOf(state, loop));
  std::ranges::rotate(nest, nest.begin() + 1);
  std::string order;
  for (const LoopRef& member : nest)
    order += (order.empty() ? "" : " ") + loopTarget(state, member);
  return {.editable = order};
}

/// The second loop picked, else the one inside, else the one around.
Proposal proposeInterchange(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  const std::vector<LoopRef> nest = perfectNest(state.tree, loop);
  const std::vector<LoopRef> around = loopsAround(state.tree, loop);
  if (selection.loops.size() < 2 && nest.size() < 2 && around.empty())
    refuseImperfect(state, loop, "interchange " + nameOf(state, loop));
  const LoopRef other = selection.loops.size() > 1 ? selection.loops[1]
                        : nest.size() > 1          ? nest[1]
                                                   : around.back();
  return {loopTarget(state, std::min(loop, other)) + " " +
          loopTarget(state, std::max(loop, other))};
}

} // namespace

State interchange(const State& state, const LoopRef& a, const LoopRef& b) {
  const auto [outer, inner] = std::minmax(a, b);
  const std::string aim = fmt::format("interchange {} with {}", nameOf(state, a), nameOf(state, b));
  if (std::ranges::count(loopsAround(state.tree, inner), outer) == 0)
    refuse(state, outer,
           fmt::format("cannot {}: {}", aim,
                       a == b ? "they are one loop" : "neither is inside the other"));
  if (std::ranges::count(perfectNest(state.tree, outer), inner) == 0)
    refuseImperfect(state, outer, aim);
  const bool claimsHold = a.band == b.band && state.tree.at(a.band).as<Band>()->permutable;
  Tree tree = state.tree;
  for (const auto& move : {std::pair(a, b), std::pair(b, a)}) {
    tree = withBand(tree, move.first.band, [&](Band& band) {
      band.loops[move.first.member] = loopAt(state.tree, move.second);
      if (!claimsHold)
        forgetClaims(band);
    });
  }
  return state.with(tree);
}

State sink(const State& state, const LoopRef& loop) {
  const std::string aim = "sink " + nameOf(state, loop);
  if (std::ranges::none_of(allLoops(state.tree), [&](const LoopRef& other) {
        return other > loop && isPrefix(loop.band, other.band);
      }))
    refuse(state, loop, fmt::format("cannot {}: it is innermost already", aim));
  requireNoReshaping(state.tree, loop.band, aim);
  const Tree& node = state.tree.at(loop.band);
  Band rest = *node.as<Band>();
  rest.loops.erase(rest.loops.begin() + loop.member);
  forgetClaims(rest);
  const Tree without = rest.loops.empty() ? node.child() : node.withContent(rest);
  return state.with(replacedFlat(
      state.tree, loop.band,
      appended(without, loopAt(state.tree, loop), instancesAt(state.tree, loop.band))));
}

StepList reorderSteps() {
  const auto interchangeStep = [](const State& state, Arguments& arguments) {
    const LoopRef first = arguments.loop();
    return interchange(state, first, arguments.loop());
  };
  return {
      {{"interchange",
        {arg::loop("first"), arg::loop("second")},
        "Loops",
        "Swaps two loops of one perfect nest.",
        {.reach = Reach::Named, .key = "I", .onToolbar = true}},
       interchangeStep,
       proposeInterchange},
      {{"permute",
        {arg::loop("outermost"), arg::loop("others").oneOrMore()},
        "Loops",
        "Puts loops of one perfect nest in this order, outermost first, in the places that they "
        "take now.",
        {.reach = Reach::Named}},
       permute,
       proposePermute},
      {{"sink",
        {arg::loop()},
        "Loops",
        "Moves LOOP innermost, into each of the nests that it holds.",
        {.reach = Reach::WholeNest, .key = "Shift+H"}},
       [](const State& state, Arguments& arguments) { return sink(state, arguments.loop()); },
       onLoop()},
      {{"swap",
        {arg::of(ArgumentKind::StatementOrPath, "first", "STMT"),
         arg::of(ArgumentKind::StatementOrPath, "second", "STMT")},
        "Loops",
        "Swaps the two children of the sequence that separates the statements.",
        {.key = "W"}},
       swap,
       proposeSwap},
  };
}

} // namespace espalier
