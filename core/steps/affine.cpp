#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

const isl::union_pw_aff& valueOf(const State& state, const LoopRef& loop) {
  return loopAt(state.tree, loop).value;
}

State skew(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const LoopRef outer = arguments.loop();
  const long factor = arguments.integer();
  const std::string aim = fmt::format("skew {} by {}", nameOf(state, loop), nameOf(state, outer));
  if (std::ranges::count(loopsAround(state.tree, loop), outer) == 0)
    refuse(state, loop,
           fmt::format("cannot {}: {} is not a loop around {}", aim, nameOf(state, outer),
                       nameOf(state, loop)));
  for (Path path = outer.band; path != loop.band; path.push_back(loop.band[path.size()]))
    if (state.tree.at(path).as<Extension>() || state.tree.at(path).as<Expansion>())
      refuseNode(state.tree, path, aim);
  const isl::union_pw_aff value = valueOf(state, loop).add(times(valueOf(state, outer), factor));
  return state.with(
      withValue(state.tree, loop, restricted(value, instancesAt(state.tree, loop.band))));
}

State shift(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const isl::pw_aff offset = arguments.expression();
  isl::union_set moved = instancesAt(state.tree, loop.band).universe();
  if (arguments.more()) {
    const Statement& statement = arguments.statement();
    moved = moved.intersect(statement.domain.space().universe_set());
    if (moved.is_empty())
      refuse(state, loop,
             fmt::format("cannot shift {} for {}: the loop holds {}", nameOf(state, loop),
                         statement.name, statementsAt(state, loop.band)));
  }
  const isl::union_pw_aff& value = valueOf(state, loop);
  return state.with(
      withValue(state.tree, loop,
                value.subtract_domain(moved).union_add(value.add(onInstances(offset, moved)))));
}

State reverse(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  return state.with(withValue(state.tree, loop, times(valueOf(state, loop), -1)));
}

State wavefront(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const long factor = arguments.integer();
  const std::vector<LoopRef> nest = perfectNest(state.tree, loop);
  if (nest.size() < 2)
    refuseImperfect(state, loop, "make a wavefront of " + nameOf(state, loop));
  const auto count = [&](const LoopRef& which) {
    return floorDivided(valueOf(state, which), std::max(1L, loopAt(state.tree, which).tileSize));
  };
  Tree tree = withValue(state.tree, loop, times(count(loop), factor).add(count(nest[1])));
  tree = withLoop(tree, loop, [](Loop& own) { own.parallel = false; });
  return state.with(withLoop(tree, nest[1], [](Loop& own) { own.parallel = true; }));
}

/// A step that applies `change` with a positive number to the loop's value.
auto withNumber(isl::union_pw_aff (*change)(const isl::union_pw_aff&, long)) {
  return [change](const State& state, Arguments& arguments) {
    const LoopRef loop = arguments.loop();
    return state.with(
        withValue(state.tree, loop, change(valueOf(state, loop), arguments.integer())));
  };
}

Proposal proposeSkew(const State& state, const Selection& selection) {
  const LoopRef loop = selection.loops.size() > 1 ? std::max(selection.loops[0], selection.loops[1])
                                                  : selectedLoop(selection);
  const std::vector<LoopRef> around = loopsAround(state.tree, loop);
  if (around.empty())
    refuse(state, loop,
           fmt::format("there is no loop around {} to skew it by", nameOf(state, loop)));
  const LoopRef outer =
      selection.loops.size() > 1 ? std::min(selection.loops[0], selection.loops[1]) : around.back();
  return {loopTarget(state, loop) + " " + loopTarget(state, outer), "1"};
}

Proposal proposeShift(const State& state, const Selection& selection) {
  if (selection.statements.empty())
    return onLoop("1")(state, selection);
  const std::vector<LoopRef> around = loopsAbove(state.tree, selectedNode(selection));
  const LoopRef loop =
      selection.loops.empty() && !around.empty() ? around.back() : selectedLoop(selection);
  return {loopTarget(state, loop), "1 " + selection.statements.front()->name};
}

} // namespace

StepList affineSteps() {
  return {
      {{"skew",
        {arg::loop(), arg::loop("outer", "OUTER"), arg::integer("factor", "F", "the factor")},
        "Values",
        "LOOP's value becomes LOOP + F * OUTER, for any loop OUTER around it.",
        {.key = "K"}},
       skew,
       proposeSkew},
      {{"shift",
        {arg::loop(), arg::of(ArgumentKind::Expression, "offset", "EXPR"),
         arg::statement().optional()},
        "Values",
        "Adds EXPR to LOOP's value, for all its statements or for one.",
        {.key = "Shift+S"}},
       shift,
       proposeShift},
      {{"reverse",
        {arg::loop()},
        "Values",
        "Negates LOOP's value, so that it runs backwards.",
        {.effect = Effect::Reverses, .key = "R"}},
       reverse,
       onLoop()},
      {{"scale",
        {arg::loop(), arg::integer("number", "N", "the number", 1)},
        "Values",
        "Multiplies LOOP's value by N."},
       withNumber(times),
       onLoop("2")},
      {{"scale-down",
        {arg::loop(), arg::integer("number", "N", "the number", 1)},
        "Values",
        "Divides LOOP's value by N, rounding down."},
       withNumber(floorDivided),
       onLoop("2")},
      {{"mod",
        {arg::loop(), arg::integer("number", "N", "the number", 1)},
        "Values",
        "LOOP's value becomes its remainder by N, from 0 to N - 1."},
       withNumber(modulo),
       onLoop("2")},
      {{"wavefront",
        {arg::loop(), arg::integer("factor", "F", "the factor", 1).optional(1)},
        "Parallel",
        "LOOP's value becomes F * LOOP (default 1) plus that of the loop in it, which becomes "
        "parallel. Tile loops count in tiles.",
        {.reach = Reach::Pair, .key = "Shift+W"}},
       wavefront,
       onLoop("1")},
  };
}

} // namespace espalier
