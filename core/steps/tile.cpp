#include "core/steps/edit.h"
#include "core/steps/steps.h"

#include <fmt/ranges.h>

namespace espalier {
namespace {

Loop tileLoop(const Loop& point, const isl::union_pw_aff& value, long size,
              std::set<std::string>& taken) {
  Loop loop{.value = times(floorDivided(value, size), size),
            .lines = point.lines,
            .parallel = point.parallel,
            .tileSize = size};
  for (const std::string& name : point.names)
    loop.names.push_back(*taken.insert(unusedName(taken, name + "_tile")).first);
  return loop;
}

/// Puts the band above `loop`. Threads go to tiles, so the loops that were tiled lose their marks.
State above(const State& state, const std::vector<LoopRef>& tiled, const Band& tiles) {
  Tree tree = state.tree;
  for (const LoopRef& point : tiled)
    tree = withLoop(tree, point, [](Loop& loop) { loop.parallel = false; });
  const auto [split, path] = startBand(tree, tiled.front());
  return state.with(split.replaced(path, Tree(tiles, split.at(path))));
}

State diamond(const State& state, Arguments& arguments) {
  const LoopRef time = arguments.loop();
  const long size = arguments.integer();
  const long slope = arguments.integer();
  const std::vector<LoopRef> nest = perfectNest(state.tree, time);
  if (nest.size() < 2)
    refuseImperfect(state, time, "make diamonds of " + nameOf(state, time));
  const Loop& outer = loopAt(state.tree, time);
  const Loop& inner = loopAt(state.tree, nest[1]);
  std::set<std::string> taken = loopNames(state.tree);
  const Band tiles{{tileLoop(outer, times(outer.value, slope).sub(inner.value), size, taken),
                    tileLoop(inner, times(outer.value, slope).add(inner.value), size, taken)}};
  return above(state, {time, nest[1]}, tiles);
}

State tileStep(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  std::vector<long> sizes;
  do
    sizes.push_back(arguments.integer());
  while (arguments.more());
  return tile(state, loop, sizes);
}

Proposal proposeTile(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  const std::vector<LoopRef> nest = perfectNest(state.tree, loop);
  const auto isTile = [&](const LoopRef& other) { return loopAt(state.tree, other).tileSize != 0; };
  // Tile loops take larger tiles, and point loops smaller ones.
  const char* size = isTile(loop)                                                 ? "256"
                     : std::ranges::any_of(loopsAround(state.tree, loop), isTile) ? "8"
                                                                                  : "32";
  const auto alike = std::ranges::find_if(
      nest, [&](const LoopRef& other) { return isTile(other) != isTile(loop); });
  return {loopTarget(state, loop),
          fmt::format("{}", fmt::join(std::vector(alike - nest.begin(), size), " "))};
}

} // namespace

State tile(const State& state, const LoopRef& loop, const std::vector<long>& sizes) {
  std::vector<LoopRef> nest = perfectNest(state.tree, loop);
  if (nest.size() < sizes.size())
    refuseImperfect(state, loop,
                    fmt::format("tile {} loops from {}", sizes.size(), nameOf(state, loop)));
  nest.resize(sizes.size());
  std::set<std::string> taken = loopNames(state.tree);
  Band tiles{.permutable =
                 state.tree.at(loop.band).as<Band>()->permutable && nest.back().band == loop.band};
  for (std::size_t k = 0; k < nest.size(); ++k) {
    const Loop& point = loopAt(state.tree, nest[k]);
    tiles.loops.push_back(tileLoop(point, point.value, sizes[k], taken));
    tiles.loops.back().coincident = point.coincident && (tiles.permutable || k == 0);
  }
  return above(state, nest, tiles);
}

StepList tileSteps() {
  return {
      {{"tile",
        {arg::loop(),
         arg::integer("sizes", "SIZE", "a tile size", 1).as(NumberRole::TileSize).oneOrMore()},
        "Loops",
        "Runs LOOP and the loops perfectly nested in it block by block. Give a size for each loop "
        "to tile. A tile starts at each multiple of its size.",
        {.reach = Reach::OnePerSize, .key = "T", .onToolbar = true}},
       tileStep,
       proposeTile},
      {{"diamond",
        {arg::loop(), arg::integer("size", "SIZE", "the size", 1).as(NumberRole::TileSize),
         arg::integer("slope", "SLOPE", "the slope", 1, 1000).as(NumberRole::Slope).optional(1)},
        "Loops",
        "Tiles LOOP (t) and the loop in it (i) in diamonds, along SLOPE*t - i and SLOPE*t + i. "
        "After a wavefront on the tile loops, a whole row of tiles starts at once.",
        {.reach = Reach::Pair}},
       diamond,
       onLoop("32 1")},
  };
}

} // namespace espalier
