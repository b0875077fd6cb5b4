#include "core/search/optimize.h"

#include "core/legality/checker.h"
#include "core/model/error.h"
#include "core/search/planner/planner.h"

namespace espalier {

Plan optimize(const State& state, int threads) {
  if (!canBeChecked(state) || !state.program->region->hasAccesses)
    throw NotApplicable("cannot optimize: that takes an input with reads and writes");
  if (!isAccepted(state))
    throw NotApplicable("cannot optimize while the order is illegal: undo or mend that first");
  planner::Choices defaults;
  Plan plan =
      planner::Planner(state, {planner::likelySizes(*state.program), threads}).plan(defaults);
  const auto isMark = [](const std::string& step) { return step.starts_with("vectorize "); };
  if (std::ranges::all_of(plan.steps, isMark))
    plan.notes.emplace_back(
        plan.steps.empty()
            ? "No gain is expected: no legal order that was tried walks memory better, uses the "
              "cache better, or frees a loop for vectors."
            : "Little gain is expected: the loops walk memory in sequence already, and compilers "
              "often find these vector loops themselves.");
  return plan;
}

} // namespace espalier
