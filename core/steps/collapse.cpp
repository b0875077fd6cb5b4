#include "core/steps/steps.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

/// Its product with any moderate value fits a long.
constexpr long longestInner = 4096;

/// The loop's value, counted in tiles if it is a loop over tiles.
isl::union_pw_aff countOf(const Loop& loop) {
  return loop.tileSize > 1 ? floorDivided(loop.value, loop.tileSize) : loop.value;
}

/// The one value that counts through both loops, if the inner has a constant bound on its length.
std::optional<isl::union_pw_aff> jointValue(const Tree& root, const LoopRef& outer,
                                            const LoopRef& inner) {
  const Path below = inner.band + 0;
  const isl::union_map around = valuesAt(root, below, loopsAround(root, inner));
  const isl::union_pw_aff own = countOf(loopAt(root, inner));
  const isl::union_map values = toMap(own).apply_domain(around);
  if (values.is_empty())
    return std::nullopt;
  const isl::fixed_box box = values.as_map().range_simple_fixed_box_hull();
  if (!box.is_valid() || box.size().at(0).gt(longestInner))
    return std::nullopt;
  const isl::union_pw_aff start =
      isl::union_pw_aff(box.offset().at(0)).pullback(around.as_union_pw_multi_aff());
  return restricted(
      times(countOf(loopAt(root, outer)), toLong(box.size().at(0))).add(own).sub(start),
      around.domain());
}

/// An element that the joint loop moves evenly gets its subscripts from that loop, and not from the
/// quotient and the remainder that the iterators now are.
State withPlainSubscripts(const State& state, const LoopRef& loop) {
  const auto program = std::make_shared<Program>(*state.program);
  const Order order(*state.program, state.tree);
  bool changed = false;
  for (const Placement* placement : order.below(loop.band)) {
    Statement& statement = program->statements[placement->statement];
    const isl::map values = placement->values(placement->levels.size());
    for (Access& access : statement.accesses) {
      if (access.rewritten || access.lifetime || !canDoWithoutText(statement, access) ||
          !access.relation.domain().is_equal(statement.domain))
        continue;
      const isl::map elements = access.relation.apply_domain(values);
      const isl::map hull =
          isl::manage(isl_map_remove_divs(isl::map(elements.affine_hull()).release()));
      if (hull.is_single_valued() &&
          !access.relation.apply_domain(placement->values(placement->levelOf(loop)))
               .is_single_valued())
        changed = access.rewritten = true;
    }
  }
  return changed ? State{program, state.tree} : state;
}

/// Whether the inner loop has the same values in each iteration of the outer.
bool isRectangle(const Tree& tree, const LoopRef& outer, const LoopRef& inner) {
  std::vector<LoopRef> loops = loopsAround(tree, outer);
  const auto depth = static_cast<int>(loops.size());
  loops.insert(loops.end(), {outer, inner});
  const isl::union_set values = valuesAt(tree, inner.band + 0, loops).range();
  if (values.is_empty())
    return true;
  const isl::map both = splitAt(values.as_set(), depth);
  return joinRanges(outputDimension(both, 0), outputDimension(both, 1)).is_subset(both);
}

State collapse(const State& state, Arguments& arguments) {
  const LoopRef outer = arguments.loop();
  const std::string aim = "collapse " + nameOf(state, outer);
  const std::vector<LoopRef> nest = perfectNest(state.tree, outer);
  if (nest.size() < 2)
    refuseImperfect(state, outer, aim);
  requireNoReshaping(state.tree, {}, aim);
  const LoopRef& inner = nest[1];
  const std::optional<isl::union_pw_aff> value = jointValue(state.tree, outer, inner);
  if (!value && !isRectangle(state.tree, outer, inner))
    refuse(state, outer,
           fmt::format("cannot {}: the bounds of {} depend on {}", aim, nameOf(state, inner),
                       nameOf(state, outer)));
  if (!value && loopAt(state.tree, outer).parallel)
    return state.with(withLoop(state.tree, inner, [](Loop& own) { own.parallel = true; }));
  if (!value)
    refuse(state, outer,
           fmt::format("cannot {}: {} may have more than {} iterations, and such loops can be "
                       "collapsed only for threads",
                       aim, nameOf(state, inner), longestInner),
           {makeCall("parallel", {loopTarget(state, outer)})});

  const Loop& gone = loopAt(state.tree, inner);
  Tree tree = withLoop(withValue(state.tree, outer, *value), outer, [&](Loop& own) {
    std::ranges::copy_if(gone.names, std::back_inserter(own.names), [&](const std::string& name) {
      return std::ranges::count(own.names, name) == 0;
    });
    own.ids.insert(own.ids.end(), gone.ids.begin(), gone.ids.end());
    own.parallel = own.parallel || gone.parallel;
    own.vector = own.vector || gone.vector;
    own.held = std::max(own.held, gone.held);
  });
  for (const Path& band : {outer.band, inner.band})
    tree = withBand(tree, band, [](Band& own) { own.isolated.reset(); });
  tree = tree.at(inner.band).as<Band>()->loops.size() == 1
             ? tree.replaced(inner.band, tree.at(inner.band).child())
             : withBand(tree, inner.band,
                        [&](Band& band) { band.loops.erase(band.loops.begin() + inner.member); });
  return withPlainSubscripts(state.with(tree), outer);
}

} // namespace

StepList collapseSteps() {
  return {{{"collapse",
            {arg::loop()},
            "Loops",
            "Makes LOOP and the loop in it one loop, which answers to both names. If the inner one "
            "has no constant length, LOOP must be parallel, and the threads share both."},
           collapse,
           onLoop()}};
}

} // namespace espalier
