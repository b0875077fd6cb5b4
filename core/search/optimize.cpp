#include "core/search/optimize.h"

#include "core/legality/checker.h"
#include "core/measure/sizer.h"
#include "core/measure/workload.h"
#include "core/model/error.h"
#include "core/search/planner/planner.h"

namespace espalier {
namespace {

/// An assumption that the sizes of the file's own call break, if there is one.
const Assumption* brokenByOwnCall(const Program& program) {
  Sizes passed;
  for (const Parameter& parameter : program.region->parameters)
    if (parameter.value)
      passed[parameter.name] = *parameter.value;
  const auto broken = std::ranges::find_if(program.assumptions, [&](const Assumption& one) {
    return one.condition && one.tested && fixedAt(*one.condition, passed).is_empty();
  });
  return broken == program.assumptions.end() || ownCallIsIdle(program, {}) ? nullptr : &*broken;
}

} // namespace

CallPlan optimize(const State& state, const Target& target, const planner::Budget& budget,
                  const std::optional<State>& threaded) {
  if (!canBeChecked(state) || !state.program->region->hasAccesses)
    throw NotApplicable("cannot optimize: that takes an input with reads and writes");
  if (!isAccepted(state))
    throw NotApplicable("cannot optimize while the order is illegal: undo or mend that first");
  requireCompiler(target);
  planner::Choices defaults;
  const planner::Goal goal{.target = target,
                           .sizes = planner::likelySizes(*state.program, target.sizes),
                           .threaded = threaded,
                           .budget = std::make_shared<planner::Budget>(budget)};
  const planner::Planned planned = planner::Planner(state, goal).plan(defaults);
  CallPlan plan{planned.steps, planned.notes};
  if (const Assumption* broken = plan.steps.empty() ? nullptr : brokenByOwnCall(*state.program))
    plan.notes.push_back(fmt::format("The file's own call would still run the original loops, "
                                     "since it breaks this assumption: {}.",
                                     broken->text));
  if (goal.budget->ranOut()) {
    plan.notes.emplace_back("Some steps could not be checked within the time limit, so a higher "
                            "limit may give a better plan.");
    return plan;
  }
  constexpr double littleGain = 1.2;
  if (plan.steps.empty())
    plan.notes.emplace_back(
        "No gain is expected: no legal order that was tried walks memory better, "
        "uses the cache better, or frees a loop for vectors.");
  else if (planned.gain < littleGain)
    plan.notes.emplace_back("Little gain is expected: by the cost model, a compiler does nearly as "
                            "well with the loops as they are.");
  return plan;
}

} // namespace espalier
