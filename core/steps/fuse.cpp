#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

/// The filter, in a sequence or set, whose body is just this loop.
std::optional<Path> branchOf(const Tree& root, const LoopRef& loop) {
  Path path = loop.band;
  do
    path.pop_back();
  while (root.at(path).as<Mark>());
  const bool inBranch = loop.member == 0 && root.at(path).as<Filter>() &&
                        root.at({path.begin(), path.end() - 1}).branches();
  return inBranch ? std::optional(path) : std::nullopt;
}

bool areSiblings(const Tree& root, const LoopRef& a, const LoopRef& b) {
  const std::optional<Path> first = branchOf(root, a);
  const std::optional<Path> second = branchOf(root, b);
  return first && second && a != b &&
         std::equal(first->begin(), first->end() - 1, second->begin(), second->end() - 1);
}

/// What a branch holds without its loop.
Tree bodyOf(const Tree& node) {
  if (node.as<Mark>())
    return node.withChild(0, bodyOf(node.child()));
  Band rest = *node.as<Band>();
  rest.loops.erase(rest.loops.begin());
  return rest.loops.empty() ? node.child() : node.withContent(rest);
}

[[noreturn]] void refuseStrangers(const State& state, const LoopRef& a, const LoopRef& b) {
  const std::string aim =
      fmt::format("cannot fuse {} with {}: ", nameOf(state, a), nameOf(state, b));
  if (a == b)
    refuse(state, a, aim + "they are one loop");
  const std::vector<LoopRef> first = loopsAround(state.tree, a);
  const std::vector<LoopRef> second = loopsAround(state.tree, b);
  const auto [x, y] = std::ranges::mismatch(first, second);
  if (x != first.end() && y != second.end())
    refuse(state, a,
           aim + fmt::format("they are in different loops, {} and {}", nameOf(state, *x),
                             nameOf(state, *y)),
           {makeCall("fuse", {loopTarget(state, *x), loopTarget(state, *y)})});
  for (const LoopRef& loop : {a, b})
    if (const Path parent(loop.band.begin(), loop.band.end() - 1);
        first == second && !branchOf(state.tree, loop) && !state.tree.at(parent).as<Mark>())
      refuseNode(state.tree, parent, "fuse " + nameOf(state, loop));
  refuse(state, a, aim + "they are not siblings in one sequence");
}

State fuse(const State& state, const LoopRef& a, const LoopRef& b) {
  if (!areSiblings(state.tree, a, b))
    refuseStrangers(state, a, b);
  Path parent = *branchOf(state.tree, a);
  const int first = parent.back();
  const int second = branchOf(state.tree, b)->back();
  parent.pop_back();

  const isl::union_set ofFirst = instancesAt(state.tree, a.band);
  const isl::union_set ofSecond = instancesAt(state.tree, b.band);
  Loop fused = loopAt(state.tree, a);
  const Loop& other = loopAt(state.tree, b);
  fused.value = restricted(
      fused.value.intersect_domain(ofFirst).union_add(other.value.intersect_domain(ofSecond)),
      ofFirst.unite(ofSecond));
  std::ranges::copy_if(other.names, std::back_inserter(fused.names), [&](const std::string& name) {
    return std::ranges::count(loopAt(state.tree, a).names, name) == 0;
  });
  std::ranges::copy_if(other.ids, std::back_inserter(fused.ids),
                       [&](LoopId id) { return !loopAt(state.tree, a).has(id); });
  fused.parallel = fused.parallel || other.parallel;
  fused.vector = fused.vector || other.vector;
  fused.held = std::max(fused.held, other.held);
  fused.coincident = false;
  if (fused.tileSize != other.tileSize)
    fused.tileSize = 0;

  std::vector<Branch> branches = branchesOf(state.tree.at(parent));
  const Tree body = sequenceOf({{branches[first].first, bodyOf(branches[first].second)},
                                {branches[second].first, bodyOf(branches[second].second)}});
  branches[first] = {branches[first].first.unite(branches[second].first).coalesce(),
                     Tree(Band{{fused}}, body)};
  branches.erase(branches.begin() + second);
  Tree result = sequenceOf(branches);
  if (state.tree.at(parent).type() == NodeType::Set && result.branches())
    result = result.withContent(Unordered{});
  return state.with(state.tree.replaced(parent, result));
}

State fuseStep(const State& state, Arguments& arguments) {
  const LoopRef first = arguments.loop();
  return fuse(state, first, arguments.loop());
}

/// The other branch of the loop's sequence that holds the statement.
Path branchBeside(const State& state, const LoopRef& loop, const Statement& statement) {
  if (const std::optional<Path> own = branchOf(state.tree, loop)) {
    const Path sequence(own->begin(), own->end() - 1);
    for (const Path& leaf : leavesOf(state.tree, statement))
      if (isPrefix(sequence, leaf) && !isPrefix(*own, leaf))
        return sequence + leaf[sequence.size()];
  }
  refuse(state, loop,
         fmt::format("cannot embed {0} in {1}: {0} does not stand beside {1} in a sequence",
                     statement.name, nameOf(state, loop)));
}

State embed(const State& state, Arguments& arguments) {
  const Statement& statement = arguments.statement();
  const LoopRef loop = arguments.loop();
  const Path body = branchBeside(state, loop, statement) + 0;
  requireNoReshaping(state.tree, {}, "embed " + statement.name);
  const std::vector<LoopRef> around = loopsAround(state.tree, loop);
  const isl::pw_aff at = arguments.expression(around);
  const isl::union_set instances = instancesAt(state.tree, body);
  if (instances.is_empty())
    refuse(state, loop, fmt::format("cannot embed {}: it never runs", statement.name));
  Loop single = loopAt(state.tree, loop);
  single.value = restricted(
      isl::union_pw_aff(at).pullback(valuesAt(state.tree, body, around).as_union_pw_multi_aff()),
      instances);
  single.tileSize = 0;
  const LoopRef added{body};
  return fuse(state.with(state.tree.replaced(body, Tree(Band{{single}}, state.tree.at(body)))),
              std::min(loop, added), std::max(loop, added));
}

/// The statement picked, else the first beside the loop.
Proposal proposeEmbed(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  std::vector<const Statement*> statements = selection.statements;
  if (const std::optional<Path> own = branchOf(state.tree, loop); own && statements.empty())
    statements =
        state.program->statementsIn(instancesAt(state.tree, {own->begin(), own->end() - 1})
                                        .subtract(instancesAt(state.tree, loop.band).universe()));
  if (statements.empty())
    refuse(state, loop, fmt::format("there is no statement beside {}", nameOf(state, loop)));
  return {statements.front()->name + " " + loopTarget(state, loop), "0"};
}

/// The second loop picked, else the next sibling, else the one before.
Proposal proposeFuse(const State& state, const Selection& selection) {
  LoopRef a = selectedLoop(selection);
  std::vector<LoopRef> siblings = allLoops(state.tree);
  std::erase_if(siblings, [&](const LoopRef& other) { return !areSiblings(state.tree, a, other); });
  if (selection.loops.size() < 2 && siblings.empty())
    refuse(state, a,
           fmt::format("there is no other loop beside {} to fuse it with", nameOf(state, a)));
  const auto next = std::ranges::upper_bound(siblings, a);
  LoopRef b = selection.loops.size() > 1 ? selection.loops[1]
              : next != siblings.end()   ? *next
                                         : siblings.back();
  if (b < a)
    std::swap(a, b);
  return {loopTarget(state, a) + " " + loopTarget(state, b)};
}

} // namespace

StepList fuseSteps() {
  return {{{"fuse",
            {arg::loop("first"), arg::loop("second")},
            "Loops",
            "Joins two loops that stand side by side into one, where the first is. Each iteration "
            "runs the body of the first, and then that of the second.",
            {.effect = Effect::Fuses, .key = "F", .onToolbar = true}},
           fuseStep,
           proposeFuse},
          {{"embed",
            {arg::statement(), arg::loop(), arg::of(ArgumentKind::LoopExpression, "value")},
            "Loops",
            "Moves STMT, with any loops of its own, from beside LOOP into it, so that the nest "
            "becomes perfect. It then runs in the iteration where LOOP has VALUE, which may name "
            "the loops around."},
           embed,
           proposeEmbed}};
}

} // namespace espalier
