#pragma once

#include "core/legality/violation.h"
#include "core/model/state.h"

namespace espalier {

/// Everything that is wrong with a state, however it was made. If `legalBefore` is a legal order of
/// the same program, only the part of the tree that differs from it is searched.
std::vector<Violation> findViolations(const State& state, const Tree* legalBefore = nullptr);

/// Whether the state has accesses or dependences, and an original order in which to read them.
bool canBeChecked(const State& state);

/// Whether there is nothing to hold against the state; quicker than a verdict with its witness.
bool isAccepted(const State& state, const Tree* legalBefore = nullptr);

Verdict judge(const State& state, const Tree* legalBefore = nullptr);

} // namespace espalier
