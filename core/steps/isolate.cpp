#include "core/steps/edit.h"
#include "core/steps/steps.h"

#include "core/steps/anchors.h"

namespace espalier {
namespace {

/// The values of the loops down to the end of a band, at levels [begin, end), at which the
/// placement has some of a tile's points but not all.
std::optional<isl::set> partialTiles(const Placement& placement, std::size_t begin,
                                     std::size_t end) {
  const isl::map outer = placement.values(end);
  const auto depth = static_cast<int>(outer.range_tuple_dim());
  isl::map points = outer;
  std::vector<std::tuple<int, long, long>>
      sides; // The tile loop's dimension, its size, and the step within it.
  for (std::size_t tile = begin; tile < end; ++tile) {
    for (std::size_t point = end; point < placement.levels.size(); ++point) {
      if (!tilesOf(placement, tile, point))
        continue;
      const isl::map value =
          placement.levels[point].value->as_map().intersect_domain(placement.instances);
      sides.emplace_back(depth - static_cast<int>(end - tile),
                         placement.levels[tile].loop()->tileSize,
                         std::max(1L, toLong(value.range().stride(0))));
      points = joinRanges(points, value);
      break;
    }
  }
  if (sides.empty())
    return std::nullopt;
  const isl::set present = points.range();
  isl::set boxes = padded(outer.range(), static_cast<int>(present.tuple_dim()));
  for (int position = depth; const auto& [tile, size, step] : sides) {
    const isl::pw_aff offset =
        dimension(boxes.space(), position++).sub(dimension(boxes.space(), tile));
    const isl::pw_aff zero = boxes.space().zero_aff_on_domain();
    boxes = boxes.intersect(offset.ge_set(zero))
                .intersect(offset.lt_set(zero.add_constant(size)))
                .intersect(offset.mod(step).eq_set(zero));
  }
  return leading(boxes.subtract(present), depth);
}

/// isl isolates a hull of the set, which may take in partial tiles. So where the constraints that
/// hold for all full tiles keep those out, they stand for the set.
isl::set asOnePiece(const isl::set& full, const isl::set& partial) {
  const isl::set pieces = isl::manage(isl_set_remove_divs(full.copy())).coalesce();
  if (pieces.n_basic_set() == 1)
    return pieces;
  isl::set hull = isl::set::universe(full.space());
  pieces.foreach_basic_set([&](const isl::basic_set& piece) {
    for (const Constraint& constraint : constraintsOf(piece))
      if (const isl::set side = constraint.side(); full.is_subset(side))
        hull = hull.intersect(side);
  });
  return hull.is_disjoint(partial) ? hull.coalesce() : pieces;
}

/// The loop itself if it counts tiles, else the innermost one around it that does.
LoopRef tileLoopFor(const State& state, const LoopRef& loop) {
  std::vector<LoopRef> loops = loopsAround(state.tree, loop);
  loops.push_back(loop);
  std::erase_if(loops,
                [&](const LoopRef& other) { return loopAt(state.tree, other).tileSize == 0; });
  if (loops.empty())
    refuse(state, loop,
           fmt::format("cannot isolate full tiles of {}: it is not tiled", nameOf(state, loop)));
  return loops.back();
}

State isolate(const State& state, Arguments& arguments) {
  const LoopRef given = arguments.loop();
  if (!arguments.onOrOff()) {
    const LoopRef loop =
        state.tree.at(given.band).as<Band>()->isolated ? given : tileLoopFor(state, given);
    return state.with(withBand(state.tree, loop.band, [](Band& band) { band.isolated.reset(); }));
  }
  const LoopRef loop = tileLoopFor(state, given);
  if (const std::optional<State> isolated = isolateFullTiles(state, loop))
    return *isolated;
  refuse(state, loop,
         fmt::format("cannot isolate full tiles of {}: its tiles are all full, or none is",
                     nameOf(state, loop)));
}

} // namespace

std::optional<State> isolateFullTiles(const State& state, const LoopRef& tileLoop) {
  const Order order(*state.program, state.tree);
  const std::size_t members = state.tree.at(tileLoop.band).as<Band>()->loops.size();
  std::optional<isl::set> all;
  std::optional<isl::set> partial;
  for (const Placement* placement : order.below(tileLoop.band)) {
    const std::size_t begin = placement->levelOf({tileLoop.band, 0});
    if (const std::optional<isl::set> own = partialTiles(*placement, begin, begin + members)) {
      const isl::set tiles = placement->values(begin + members).range();
      // One that fills no tile, as along a diagonal, has no say.
      if (tiles.is_subset(*own))
        continue;
      all = all ? all->intersect(tiles) : tiles;
      partial = partial ? partial->unite(*own) : *own;
    }
  }
  if (!all || partial->is_empty() || all->is_subset(*partial))
    return std::nullopt;
  const auto depth = static_cast<int>(loopsAbove(state.tree, tileLoop.band).size());
  const isl::set full = asOnePiece(all->subtract(*partial).coalesce(), *partial);
  return state.with(withBand(state.tree, tileLoop.band,
                             [&](Band& band) { band.isolated = isolateOption(full, depth); }));
}

StepList isolateSteps() {
  return {
      {{"isolate",
        {arg::loop(), arg::onOrOff()},
        "Code",
        "Generates the full tiles of LOOP apart from the partial ones, so that their loops have "
        "constant bounds."},
       isolate,
       onLoop()}};
}

} // namespace espalier
