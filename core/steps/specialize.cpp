// Versions of a nest, among which the sizes choose at run time.

#include "core/steps/steps.h"
#include "core/steps/storage.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

/// The node, or the outermost band around it, so that the test stands outside all loops.
Path outsideLoops(const Tree& root, Path path) {
  if (const std::vector<LoopRef> around = loopsAbove(root, path); !around.empty())
    return around.front().band;
  while (root.at(path).as<Domain>() || root.at(path).as<Filter>())
    path.push_back(0);
  return path;
}

/// The subtree with a new name and id for each loop. Loops that shared one still do.
Tree withOtherLoops(Tree subtree, std::set<std::string> taken) {
  std::map<std::string, std::string> names;
  std::map<LoopId, LoopId> ids;
  for (const LoopRef& loop : allLoops(subtree))
    subtree = withLoop(subtree, loop, [&](Loop& own) {
      for (LoopId& id : own.ids)
        id = ids.try_emplace(id, newLoopId()).first->second;
      for (std::string& name : own.names) {
        for (int number = 2; !names.contains(name); ++number)
          if (const std::string other = fmt::format("{}_{}", name, number);
              taken.insert(other).second)
            names[name] = other;
        name = names[name];
      }
    });
  return subtree;
}

State specialize(const State& state, Arguments& arguments) {
  const Path path = outsideLoops(state.tree, arguments.node());
  const isl::set condition = arguments.condition().coalesce();
  const std::string aim = "specialize for " + conditionText(condition);
  requireSoundOrder(state, aim);
  const isl::union_set instances = instancesAt(state.tree, path);
  const isl::set running = parameterValues(instances).intersect(state.program->context);
  if (running.is_disjoint(condition) || running.is_subset(condition))
    throw NotApplicable(fmt::format("cannot {}: that {} holds where {} run", aim,
                                    running.is_disjoint(condition) ? "never" : "always",
                                    statementsAt(state, path)));
  std::vector<std::string> statements;
  for (const Statement* statement : state.program->statementsIn(instances)) {
    statements.push_back(statement->name);
    // Such a loop is one part of the tree, which the versions would share.
    if (!statement->exits.empty())
      throw NotApplicable(fmt::format("cannot {}: {} can leave a loop early", aim, statement->name),
                          statement->lines.first);
  }

  const auto version = [&](const isl::set& values, const Tree& nest) {
    const isl::union_set passed = instances.universe().intersect_params(values);
    return Tree(Filter{passed}, pruned(nest, instances.intersect(passed)));
  };
  const Tree& nest = state.tree.at(path);
  const Tree both(Sequence{},
                  {version(condition, nest), version(condition.complement().coalesce(),
                                                     withOtherLoops(nest, loopNames(state.tree)))});
  Program program = *state.program;
  const Tree tree = detachBelow(program, state.tree.replaced(path, both), path + 1 + 0, statements);
  return asReference(program, tree);
}

Proposal proposeSpecialize(const State& state, const Selection& selection) {
  const std::string target = loopTarget(state, selectedLoop(selection));
  const std::vector<std::string> names = parametersOf(state.program->context.space());
  if (names.empty())
    throw NotApplicable("the region has no parameters to choose by");
  return {target, names.front() + " >= 64"};
}

} // namespace

StepList specializeSteps() {
  return {
      {{"specialize",
        {arg::node(), arg::of(ArgumentKind::Condition, "condition")},
        "Loops",
        "Makes two versions of the nest that holds NODE, or of the whole region for /. The one "
        "for parameters that meet the condition keeps its names; those of the other end in _2."},
       specialize,
       proposeSpecialize}};
}

} // namespace espalier
