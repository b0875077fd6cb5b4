#include "core/steps/steps.h"
#include "core/steps/storage.h"

namespace espalier {
namespace {

isl::map fromTuple(const isl::map& map, const std::string& name) {
  return isl::manage(isl_map_set_tuple_name(map.copy(), isl_dim_in, name.c_str()));
}

/// The statement on some of its instances, and maybe under another name.
Statement partOf(Statement statement, const isl::set& instances, const std::string& name) {
  statement.name = name;
  statement.domain = isl::manage(isl_set_set_tuple_name(instances.copy(), name.c_str()));
  for (Access& access : statement.accesses) {
    access.relation = fromTuple(access.relation.intersect_domain(instances), name);
    if (access.lifetime)
      access.lifetime = fromTuple(*access.lifetime, name);
  }
  for (Binding& binding : statement.bindings)
    binding.value = isl::manage(isl_pw_aff_set_tuple_id(
        binding.value.release(), isl_dim_in, isl_set_get_tuple_id(statement.domain.get())));
  return statement;
}

/// Sends the twin the way that the statement takes to its leaf, and runs it there, second.
Tree withTwin(Tree root, const Path& leaf, const Statement& kept, const Statement& twin) {
  const isl::set old = kept.domain.space().universe_set();
  const isl::map toOld = fromTuple(old.identity(), twin.name);
  for (Path path = {0}; path.size() < leaf.size(); path.push_back(leaf[path.size()])) {
    Tree::Content content = root.at(path).content();
    if (auto* filter = std::get_if<Filter>(&content))
      filter->instances = filter->instances.unite(filter->instances.apply(toOld.reverse()));
    if (auto* band = std::get_if<Band>(&content))
      for (Loop& loop : band->loops)
        loop.value = loop.value.union_add(
            loop.value.pullback(isl::union_pw_multi_aff(toOld.as_pw_multi_aff())));
    root = root.replaced(path, root.at(path).withContent(content));
  }
  const isl::union_set others = root.as<Domain>()->instances.subtract(old);
  return root
      .replaced(leaf, sequenceOf({{old, Tree()}, {twin.domain.space().universe_set(), Tree()}}))
      .withContent(Domain{others.unite(kept.domain).unite(twin.domain)});
}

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

  std::string name;
  for (int number = 2;
       name.empty() || state.program->findStatement(name) || state.program->findArray(name);
       ++number)
    name = fmt::format("{}_{}", statement.name, number);
  Program program = *state.program;
  const Statement twin = partOf(statement, chosen, name);
  const Statement kept = partOf(statement, rest, statement.name);
  program.statements[index] = kept;
  program.statements.push_back(twin);
  return asReference(program, withTwin(state.tree, placement.leaf, kept, twin));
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
