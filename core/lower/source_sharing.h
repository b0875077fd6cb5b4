#pragma once

// How the loops that get threads relate to the source's own OpenMP directives.

#include "core/lower/passes.h"

namespace espalier {

/// The program's statements in the block. Explicit vectors have no instances, so the tree tells.
std::set<const Statement*> statementsIn(const Lowering& lowering, const code::Block& block);

/// The one construct of the source that holds all the block's own statements, or null.
const WorkShare* onlyShareIn(const Lowering& lowering, const code::Block& block);

/// The source's innermost loop among those that the construct shares out, or null.
const LoopDescription* sharedLoopOf(const RegionDescription& region, const WorkShare& share);

/// Whether the loop at `node`, which has threads, gives each of them the iterations that the
/// source's directive would: it is the same loop, with all its statements, in the same loops.
bool sharesAsWritten(const Lowering& lowering, const code::Node& node, const WorkShare& share);

/// The loops that may be collapsed with the one at `node`, from that one on.
std::vector<const code::For*> collapsibleLoops(const Lowering& lowering, const code::Node& node);

/// The source's clauses for the variables that the threads of the loop at `node` must not share.
/// `protectedArrays` need none.
std::vector<DataClause> copiesFor(const Lowering& lowering, const code::Node& node,
                                  const std::set<std::string>& protectedArrays);

/// isl may move a part of an iteration out of its loop, and so to another thread. Where threads
/// have variables of their own, this sets For::sharesLocals of such a loop.
void markSplitIterations(const Lowering& lowering, code::Block& loops);

/// Lets the guard pass only in a build without OpenMP.
void requireSerialBuild(RunTimeGuard& guard);

} // namespace espalier
