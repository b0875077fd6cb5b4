#include "core/steps/anchors.h"
#include "core/steps/edit.h"
#include "core/steps/steps.h"

#include <map>

namespace espalier {
namespace {

constexpr long mostCopies = 256;

bool hasFewIterations(const Tree& root, const LoopRef& loop) {
  std::vector<LoopRef> loops = loopsAround(root, loop);
  const auto depth = static_cast<int>(loops.size());
  loops.push_back(loop);
  const isl::union_set values = valuesAt(root, loop.band + 0, loops).range();
  if (values.is_empty())
    return true;
  const isl::fixed_box box = splitAt(values.as_set(), depth).range_simple_fixed_box_hull();
  return box.is_valid() &&
         box.size().at(0).le(mostCopies * std::max(1L, loopAt(root, loop).tileSize));
}

State withType(const State& state, const LoopRef& loop, LoopType type) {
  if (type == LoopType::Unroll && !hasFewIterations(state.tree, loop))
    refuse(state, loop,
           fmt::format("cannot unroll {0} whole: it may have more than {1} iterations. Give a "
                       "factor: unroll {0} 4",
                       nameOf(state, loop), mostCopies));
  return state.with(
      withLoop(state.tree, loop, [&](Loop& own) { own.type = own.isolatedType = type; }));
}

/// Strip-mines the loop, and returns the state with the place of the unrolled loop. The remainder
/// is kept out of the main loop.
std::pair<State, LoopRef> inStrips(const State& state, const LoopRef& loop, long factor) {
  const LoopRef strips{loop.member == 0 ? loop.band : loop.band + 0};
  const LoopRef inner{strips.band + 0};
  const State tiled = state.with(
      reanchor(state.tree, tile(state, loop, {factor}).tree, "unroll " + nameOf(state, loop)));
  return {withType(isolateFullTiles(tiled, strips).value_or(tiled), inner, LoopType::Unroll),
          inner};
}

State unroll(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  if (!arguments.more())
    return withType(state, loop, LoopType::Unroll);
  return inStrips(state, loop, arguments.integer()).first;
}

State unrollJam(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const auto [strips, inner] = inStrips(state, loop, arguments.integer());
  if (perfectNest(strips.tree, inner).size() == 1 &&
      strips.tree.at(belowNest(strips.tree, inner.band)).children().empty())
    refuse(state, loop,
           fmt::format("cannot jam {0}: there is no loop inside it. Write: unroll {0} 4",
                       nameOf(state, loop)));
  return state.with(reanchor(strips.tree, sink(strips, inner).tree, "jam " + nameOf(state, loop)));
}

State loopType(const State& state, Arguments& arguments) {
  static const std::map<std::string, LoopType> types = {{"default", LoopType::Default},
                                                        {"atomic", LoopType::Atomic},
                                                        {"separate", LoopType::Separate},
                                                        {"unroll", LoopType::Unroll}};
  const LoopRef loop = arguments.loop();
  return withType(state, loop, types.at(arguments.text()));
}

auto ofType(LoopType type) {
  return [type](const State& state, Arguments& arguments) {
    return withType(state, arguments.loop(), type);
  };
}

} // namespace

std::vector<LoopRef> endlessUnrolling(const Tree& root) {
  std::vector<LoopRef> loops = allLoops(root);
  std::erase_if(loops, [&](const LoopRef& loop) {
    return loopAt(root, loop).type != LoopType::Unroll || hasFewIterations(root, loop);
  });
  return loops;
}

StepList unrollSteps() {
  return {
      {{"unroll",
        {arg::loop(), arg::integer("factor", "FACTOR", "the factor", 2, mostCopies)
                          .as(NumberRole::UnrollFactor)
                          .optional()},
        "Code",
        "Unrolls LOOP by FACTOR, under a new tile loop; without one, unrolls a loop of up to 256 "
        "iterations whole.",
        {.key = "U"}},
       unroll,
       onLoop("4")},
      {{"unroll-jam",
        {arg::loop(), arg::integer("factor", "FACTOR", "the factor", 2, mostCopies)
                          .as(NumberRole::UnrollFactor)},
        "Code",
        "Unrolls LOOP by FACTOR, and moves the copies into the innermost loops.",
        {.reach = Reach::WholeNest}},
       unrollJam,
       onLoop("4")},
      {{"atomic", {arg::loop()}, "Code", "Generates LOOP as one loop, with conditions inside it."},
       ofType(LoopType::Atomic),
       onLoop()},
      {{"separate",
        {arg::loop()},
        "Code",
        "Generates LOOP as several loops, so that they need no conditions inside."},
       ofType(LoopType::Separate),
       onLoop()},
      {{"loop-type",
        {arg::loop(),
         arg::choice("type", "a loop's type", {"atomic", "separate", "unroll", "default"})},
        "Code",
        "Sets isl's type of LOOP: atomic, separate, unroll or default."},
       loopType,
       onLoop("default")},
  };
}

} // namespace espalier
