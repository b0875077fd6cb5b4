#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

/// What the statement's place in the loop demands of the parameters and outer loops alone.
isl::set invariantCondition(const Placement& placement, int depth, const isl::set& context) {
  const isl::set values =
      placement.values(placement.levels.size()).range().intersect_params(context).coalesce();
  const isl::set outer = isl::manage(isl_set_drop_constraints_involving_dims(
      values.copy(), isl_dim_set, depth, values.tuple_dim() - depth));
  return leading(outer, depth).coalesce();
}

State hoistConditions(const State& state, Arguments& arguments) {
  constexpr std::size_t mostCopies = 16;
  const LoopRef loop = arguments.loop();
  const std::string aim = "hoist conditions out of " + nameOf(state, loop);
  requireNoReshaping(state.tree, {}, aim);
  const std::vector<LoopRef> around = loopsAround(state.tree, loop);
  const isl::union_map outer = valuesAt(state.tree, loop.band, around);
  const Order order(*state.program, state.tree);
  const std::vector<const Placement*> placements = order.below(loop.band);
  if (placements.empty())
    refuse(state, loop, fmt::format("cannot {}: it never runs", aim));

  const isl::set reached =
      outer.intersect_params(state.program->context).range().as_set().coalesce();
  std::vector<isl::set> cases = {reached.space().universe_set()};
  for (const Placement* placement : placements) {
    const isl::set condition =
        invariantCondition(*placement, static_cast<int>(around.size()), state.program->context)
            .gist(reached);
    std::vector<isl::set> finer;
    for (const isl::set& known : cases)
      for (const isl::set& part : {known.intersect(condition), known.subtract(condition)})
        if (!part.is_disjoint(reached))
          finer.push_back(part.coalesce());
    cases = finer;
    if (cases.size() > mostCopies)
      refuse(state, loop,
             fmt::format("cannot {}: that takes more than {} copies of it", aim, mostCopies));
  }
  if (cases.size() < 2)
    refuse(state, loop,
           fmt::format("cannot {}: no statement in it has an affine condition that stays the same "
                       "throughout the loop",
                       aim));
  std::vector<isl::union_set> parts;
  for (const isl::set& values : cases)
    parts.push_back(outer.intersect_range(values).domain().gist(outer.domain()));
  return state.with(inParts(state, loop, parts));
}

} // namespace

StepList hoistConditionSteps() {
  return {{{"hoist-conditions",
            {arg::loop()},
            "Hoist",
            "Tests the affine conditions that do not change in LOOP before it, with a copy of the "
            "loop for each outcome."},
           hoistConditions,
           onLoop()}};
}

} // namespace espalier
