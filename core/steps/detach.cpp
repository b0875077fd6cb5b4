#include "core/steps/steps.h"
#include "core/steps/storage.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

State detach(const State& state, Arguments& arguments) {
  const Statement& statement = arguments.statement();
  const std::string aim = "detach from " + statement.name;
  const auto refusal = [&](const std::string& cause) {
    return NotApplicable(fmt::format("cannot {}: {}", aim, cause), statement.lines.first);
  };
  requireSoundOrder(state, aim);
  const Order order(*state.program, state.tree);
  const int index = state.program->indexOf(statement.domain.space());
  if (order.of(index).size() != 1)
    throw refusal(fmt::format("it stands in {} places", order.of(index).size()));
  const Placement& placement = order.of(index).front();
  if (order.below(placement.leaf).size() != 1)
    throw refusal("it shares its leaf with another statement");

  const isl::set chosen =
      placement.values(placement.levels.size())
          .intersect_range(arguments.condition(loopsAbove(state.tree, placement.leaf)))
          .domain()
          .coalesce();
  const isl::set rest = placement.instances.subtract(chosen).coalesce();
  if (chosen.intersect_params(state.program->context).is_empty())
    throw refusal("the condition holds for none of its instances");
  if (rest.intersect_params(state.program->context).is_empty())
    throw refusal("the condition holds for all its instances");

  Program program = *state.program;
  const isl::map projection = projectionOnto(statement, twinName(program, statement.name));
  const Statement twin = twinOf(statement, projection, chosen.apply(projection.reverse()));
  narrow(program.statements[index], rest);
  program.statements.push_back(twin);
  const isl::set old = rest.space().universe_set();
  const isl::union_set others = state.tree.as<Domain>()->instances.subtract(old);
  return asReference(
      program,
      withTwinsAbove(state.tree, placement.leaf, projection)
          .replaced(placement.leaf,
                    sequenceOf({{old, Tree()}, {twin.domain.space().universe_set(), Tree()}}))
          .withContent(Domain{others.unite(rest).unite(twin.domain)}));
}

Proposal proposeDetach(const State& state, const Selection& selection) {
  const Statement& statement = selectedStatement(selection);
  const std::vector<LoopRef> loops = loopsAroundAll(state.tree, {&statement});
  if (loops.empty())
    throw NotApplicable(fmt::format("{} is in no loop", statement.name), statement.lines.first);
  return {statement.name, fmt::format("{} > {}", nameOf(state, loops[0]),
                                      loops.size() > 1 ? nameOf(state, loops[1]) : "16")};
}

} // namespace

StepList detachSteps() {
  return {{{"detach",
            {arg::statement(), arg::of(ArgumentKind::LoopCondition, "condition")},
            "Loops",
            "Makes the instances of STMT that meet a condition on the loops around it, such as j > "
            "k, a statement of their own. The order stays the same."},
           detach,
           proposeDetach}};
}

} // namespace espalier
