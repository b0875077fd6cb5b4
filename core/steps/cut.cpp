#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

constexpr long mostPeeled = 64;

State inTwo(const State& state, const LoopRef& loop, const isl::union_set& first,
            const isl::union_set& second, const std::string& aim) {
  const isl::union_set instances =
      instancesAt(state.tree, loop.band).intersect_params(state.program->context);
  if (instances.is_disjoint(first) || instances.is_disjoint(second))
    refuse(state, loop,
           fmt::format("cannot {}: the {} part would never run", aim,
                       instances.is_disjoint(first) ? "first" : "second"));
  return state.with(inParts(state, loop, {first, second}));
}

State cut(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const std::string aim = fmt::format("cut {} at {}", nameOf(state, loop), arguments.peek());
  const isl::pw_aff bound = arguments.expression();
  isl::union_set below = isl::union_set::empty(bound.ctx());
  isl::union_set rest = below;
  for (const isl::set& instances : setsOf(instancesAt(state.tree, loop.band))) {
    const isl::pw_aff value = partOn(loopAt(state.tree, loop).value, instances.space());
    below = below.unite(value.lt_set(bound.insert_domain(instances.space())));
    rest = rest.unite(value.ge_set(bound.insert_domain(instances.space())));
  }
  return inTwo(state, loop, below, rest, aim);
}

State peel(const State& state, Arguments& arguments) {

  const LoopRef loop = arguments.loop();
  const long count = arguments.integer();
  std::vector<LoopRef> loops = loopsAround(state.tree, loop);
  loops.push_back(loop);
  const isl::union_map values = valuesAt(state.tree, loop.band + 0, loops);
  if (values.is_empty())
    refuse(state, loop, nameOf(state, loop) + " never runs");
  // { [outer values] -> [value] }
  const isl::map all = splitAt(values.range().as_set(), static_cast<int>(loops.size()) - 1);
  const auto hasEnd = count > 0 ? isl_set_dim_has_lower_bound : isl_set_dim_has_upper_bound;
  if (hasEnd(isl::manage(isl_set_remove_divs(all.wrap().flatten().release())).get(), isl_dim_set,
             loops.size() - 1) != isl_bool_true)
    refuse(state, loop,
           fmt::format("cannot peel {}: its {} iteration is not known before it runs",
                       nameOf(state, loop), count > 0 ? "first" : "last"));
  isl::map left = all;
  for (long peeled = 0; peeled < std::abs(count); ++peeled)
    left = left.subtract(count > 0 ? left.lexmin() : left.lexmax()).coalesce();
  const isl::union_set instances = values.domain();
  const auto taking = [&](const isl::map& part) {
    return values.intersect_range(part.wrap().flatten()).domain().coalesce().gist(instances);
  };
  const isl::union_set peeled = taking(all.subtract(left));
  const std::string aim =
      fmt::format("peel {} iterations of {}", std::abs(count), nameOf(state, loop));
  return count > 0 ? inTwo(state, loop, peeled, taking(left), aim)
                   : inTwo(state, loop, taking(left), peeled, aim);
}

/// Somewhere in the loop's range, if that is plain to see.
Proposal proposeCut(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  const isl::union_set values =
      valuesAt(state.tree, loop.band + 0, {loop}).intersect_params(state.program->context).range();
  const isl::val least = values.is_empty() ? toVal(0) : leastOf(values.as_set(), 0);
  const isl::val most = values.is_empty() ? toVal(0) : greatestOf(values.as_set(), 0);
  const long at = least.is_int() && most.is_int() ? toLong(least.add(most).add(1).div(2).ceil())
                  : least.is_int()                ? toLong(least) + 16
                  : most.is_int()                 ? toLong(most) - 16
                                                  : 0;
  return {loopTarget(state, loop), std::to_string(at)};
}

} // namespace

StepList cutSteps() {
  return {
      {{"cut",
        {arg::loop(), arg::of(ArgumentKind::Expression, "at", "EXPR")},
        "Loops",
        "Makes two loops in a row: the values below EXPR, then the rest.",
        {.key = "C"}},
       cut,
       proposeCut},
      {{"peel",
        {arg::loop(),
         arg::integer("count", "COUNT", "the count", -mostPeeled, mostPeeled).optional(1)},
        "Loops",
        "Gives the first COUNT iterations (default 1) a loop of their own; a negative COUNT takes "
        "the last."},
       peel,
       onLoop("1")},
  };
}

} // namespace espalier
