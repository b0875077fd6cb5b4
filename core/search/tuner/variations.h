#pragma once

#include "core/search/tuner/proposer.h"

namespace espalier::tuner {

/// Asks about the details of a plan's loops, whatever rule made them, and returns the plan as the
/// answers have it: other counts for `hold`, edges split off or not, vectors where there are none,
/// collapsed loops, and hoisted expressions. The usual answers change nothing. None if it is
/// illegal.
std::optional<Candidate> varied(const State& start, Candidate plan, const planner::Goal& goal,
                                planner::Choices& choices);

} // namespace espalier::tuner
