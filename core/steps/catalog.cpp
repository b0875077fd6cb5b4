#include "core/steps/catalog.h"

#include "core/model/check.h"
#include "core/steps/anchors.h"
#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {

const std::vector<Step>& catalog() {
  static const std::vector<Step> all = [] {
    std::vector<Step> listed;
    for (const auto list :
         {tileSteps,       bandSteps,       distributeSteps,     cutSteps,       edgeSteps,
          detachSteps,     specializeSteps, collapseSteps,       fuseSteps,      reorderSteps,
          affineSteps,     hoistSteps,      hoistConditionSteps, extensionSteps, parallelSteps,
          permissionSteps, unrollSteps,     isolateSteps,        privatizeSteps, inlineSteps,
          computeAtSteps,  foldSteps,       packSteps,           bufferSteps,    invariantSteps,
          insertSteps,     nodeSteps,       setTreeSteps})
      std::ranges::move(list(), std::back_inserter(listed));
    std::vector<Step> steps;
    for (const char* group : {"Loops", "Values", "Hoist", "Parallel", "Code", "Storage", "Nodes"})
      std::ranges::copy_if(listed, std::back_inserter(steps),
                           [&](const Step& step) { return step.group == group; });
    return steps;
  }();
  return all;
}

State applyStep(const State& state, const StepCall& call) {
  const auto step = std::ranges::find(catalog(), call.verb(), &Step::verb);
  ensure(step != catalog().end(), "an automatic step is planned before it is applied");
  const std::string aim = toString(call);
  Arguments arguments(state, call);
  State result = step->apply(state, arguments);
  ensure(!arguments.more(), "a step reads all its arguments");
  result.tree = reanchor(state.tree, result.tree, aim);
  if (const std::vector<LoopRef> endless = endlessUnrolling(result.tree);
      !endless.empty() && endless.size() > endlessUnrolling(state.tree).size()) {
    const std::string& name = nameOf(result, endless.front());
    refuse(result, endless.front(),
           fmt::format(
               "cannot {}: {} would be unrolled, but have no small constant number of iterations",
               aim, name),
           {makeCall("loop-type", {name, "default"})});
  }
  return result;
}

State applySteps(State state, const StepCalls& calls) {
  for (const StepCall& call : calls)
    state = applyStep(state, call);
  return state;
}

StepOutcome takeStep(const State& state, const StepCall& call) {
  StepOutcome outcome{applyStep(state, call)};
  const auto& [program, tree] = outcome.state;
  std::set<LoopId> earlier;
  for (const LoopRef& loop : allLoops(state.tree))
    std::ranges::copy(loopAt(state.tree, loop).ids, std::inserter(earlier, earlier.end()));
  for (const LoopRef& loop : allLoops(tree))
    if (!earlier.contains(loopAt(tree, loop).id()))
      outcome.loops.push_back(loop);
  for (const Statement& statement : program->statements)
    if (!state.program->findStatement(statement.name))
      outcome.statements.push_back(statement.name);
  for (const Array& array : program->arrays)
    if (std::ranges::count(state.program->arrays, array.name, &Array::name) == 0)
      outcome.arrays.push_back(array.name);
  return outcome;
}

} // namespace espalier
