#pragma once

// Works out steps that should make a state faster, from its dependences and accesses alone.

#include "core/model/state.h"
#include "core/search/plan.h"
#include "core/search/planner/budget.h"
#include "core/search/planner/choices.h"
#include "core/target/target.h"

namespace espalier::planner {

/// What a plan is made for.
struct Goal {
  Target target;
  Sizes sizes; ///< Likely values. They guide the choices; the steps are legal for all values.

  bool reassociate = false;
  /// No timing follows, so the plan must promise a gain. An `assume` leaves the sizes at which it
  /// does not to the original.
  bool cautious = true;
  /// What runs if there is no plan, where that has threads which were taken off for planning.
  std::optional<State> threaded;
  std::shared_ptr<Budget> budget = std::make_shared<Budget>();
};

/// The sizes that the user has set, else what the file's own call passes, else large values.
Sizes likelySizes(const Program& program, const Sizes& given);

struct Planned : CallPlan {
  State state;     ///< After the steps.
  double gain = 1; ///< The time before over the time after, as the cost model expects them.
};

class Draft;
class Stage;

/// Makes plans from one legal state. It remembers every step that it has tried, so a plan that
/// starts like an earlier one costs only the rest.
class Planner {
public:
  Planner(const State& state, Goal goal);

  Planned plan(Choices& choices) const;

private:
  /// The plan with its guard on the sizes, or no plan if it does not pay.
  Planned judged(Draft draft, Choices& choices) const;

  Goal goal_;
  std::shared_ptr<Stage> start_;
};

} // namespace espalier::planner
