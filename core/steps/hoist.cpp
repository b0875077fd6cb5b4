#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

State hoistLoop(State state, LoopRef loop) {
  const std::string aim = "hoist " + nameOf(state, loop);
  if (loopsAround(state.tree, loop).empty())
    refuse(state, loop, fmt::format("cannot {}: there is no loop around it", aim));
  while (true) {
    const LoopRef outer = loopsAround(state.tree, loop).back();
    if (std::ranges::count(perfectNest(state.tree, outer), loop) != 0)
      return interchange(state, outer, loop);
    if (const Path end = belowNest(state.tree, outer.band); !state.tree.at(end).branches())
      refuseNode(state.tree, end, aim);
    // Distribution moves the loop's band, and copies nothing of it.
    const Tree band = state.tree.at(loop.band);
    const isl::union_set instances = instancesAt(state.tree, loop.band);
    if (instances.is_empty())
      refuse(state, loop, fmt::format("cannot {}: it never runs", aim));
    state = distribute(state, outer);
    state.tree.walk([&](const Tree& node, const Path& path) {
      if (node.sameTree(band) && !instancesAt(state.tree, path).is_disjoint(instances))
        loop.band = path;
    });
  }
}

State hoist(const State& state, Arguments& arguments) {
  const auto target = arguments.loopOrStatement();
  if (const auto* loop = std::get_if<LoopRef>(&target))
    return hoistLoop(state, *loop);
  return hoistStatement(state, *std::get<const Statement*>(target));
}

Proposal proposeHoist(const State& state, const Selection& selection) {
  if (selection.loops.empty() && selection.statements.empty())
    throw NotApplicable("select a loop or a statement first");
  return {selection.loops.empty() ? selectedStatement(selection).name
                                  : loopTarget(state, selectedLoop(selection))};
}

} // namespace

StepList hoistSteps() {
  return {
      {{"hoist",
        {arg::of(ArgumentKind::LoopOrStatement, "target", "LOOP|STMT")},
        "Hoist",
        "Moves LOOP outside the loop around it, which is distributed first if need be. Runs a STMT "
        "that repeats the same work in its innermost loop once, before that loop, if the loop "
        "runs.",
        {.reach = Reach::Outward, .key = "H", .onToolbar = true}},
       hoist,
       proposeHoist}};
}

} // namespace espalier
