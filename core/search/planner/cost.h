#pragma once

// The cost model, which ranks plans for `optimize`, the suggestions and the tuner. block_cost.h has
// its part for the processor, and traffic.h that for the caches.

#include "core/search/planner/survey.h"
#include "core/target/target.h"

namespace espalier::planner {

struct Estimate {
  double cycles = 0;
  /// What the arithmetic alone would take, in full vectors and on all threads.
  double least = 0;
};

/// Of the statements that `counts` accepts, at the survey's sizes. A loop without marks is taken to
/// be as a compiler would make it.
Estimate estimate(const Survey& survey, const Target& target,
                  const std::function<bool(const Statement&)>& counts);
Estimate estimate(const Survey& survey, const Target& target);

/// Of a guard that goes through the subscripts which the model does not know.
double scanCycles(const Survey& survey);

} // namespace espalier::planner
