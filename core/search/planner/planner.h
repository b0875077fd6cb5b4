#pragma once

// Works out steps that should make a state faster, from its dependences and accesses alone.

#include "core/measure/machine.h"
#include "core/measure/measurement.h"
#include "core/model/state.h"
#include "core/search/plan.h"
#include "core/search/planner/choices.h"

namespace espalier::planner {

/// What a plan is made for.
struct Goal {
  Sizes sizes; ///< Likely values. They guide the choices; the steps are legal for all values.
  int threads = 1;
  bool reassociate = false;
  Hardware hardware = hostHardware();
};

/// What the file's own call passes, and large values for the other parameters.
Sizes likelySizes(const Program& program);

struct Planned : Plan {
  State state; ///< After the steps.
};

class Stage;

/// Makes plans from one legal state. It remembers every step that it has tried, so a plan that
/// starts like an earlier one costs only the rest.
class Planner {
public:
  Planner(const State& state, Goal goal);

  Planned plan(Choices& choices) const;

private:
  Goal goal_;
  std::shared_ptr<Stage> start_;
};

} // namespace espalier::planner
