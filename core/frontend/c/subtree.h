#pragma once

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// The schedule of the statements from `first` to before `end`.
struct Subtree {
  NodeDescription node;
  int first = 0;
  int end = 0;
};

using Subtrees = std::vector<Subtree>;

/// Runs the parts one after the other.
NodeDescription sequenceOf(const Subtrees& parts, const std::vector<Statement>& statements);

/// Puts a loop around the parts, which joins the band below it if that is all there is.
/// `position` is that of its iterator among the statements' own.
Subtree loopAround(const Subtrees& parts, const std::vector<Statement>& statements,
                   LoopDescription loop, int position, bool countsDown);

} // namespace espalier::c
