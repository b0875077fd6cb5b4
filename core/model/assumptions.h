#pragma once

#include "core/model/program.h"

namespace espalier {

/// Adds an assumption, and narrows the program's context by its condition.
void addAssumption(Program& program, const Assumption& assumption);

/// Adds what modelling storage as separate arrays with shapes takes for granted: that arrays do not
/// overlap, and that inner subscripts stay in bounds. An access that always leaves its row is
/// widened to the whole array instead, or every verdict would hold vacuously.
void addArrayAssumptions(Program& program);

} // namespace espalier
