#pragma once

// Edits of a tree that several steps are made of. They leave anchored nodes as they are; the
// catalog fits those to their new surroundings afterwards.

#include "core/legality/properties.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/step.h"

#include <fmt/format.h>

namespace espalier {

/// A tree, and a place in it.
struct Edited {
  Tree tree;
  Path path;
};

/// A child of a sequence: what its filter passes, and what is below that.
using Branch = std::pair<isl::union_set, Tree>;

Tree withBand(const Tree& root, const Path& path, const std::function<void(Band&)>& change);
Tree withLoop(const Tree& root, const LoopRef& loop, const std::function<void(Loop&)>& change);
/// Also forgets what the file claimed of the loop and its band.
Tree withValue(const Tree& root, const LoopRef& loop, const isl::union_pw_aff& value);
void forgetClaims(Band& band);

/// Splits the loop's band, if need be, so that the loop is the first of the band at `path`.
Edited startBand(const Tree& root, const LoopRef& loop);
/// The same, and the only one.
Edited ownBand(const Tree& root, const LoopRef& loop);

/// The branches in a row. Sequences directly inside are flattened, and a lone branch stands alone.
Tree sequenceOf(const std::vector<Branch>& branches);
std::vector<Branch> branchesOf(const Tree& sequence);
/// Like Tree::replaced, but flattens a sequence that lands directly in a sequence.
Tree replacedFlat(const Tree& root, const Path& path, const Tree& subtree);
/// The tree with every sequence that is directly in a sequence flattened.
Tree flattenedSequences(const Tree& tree);
/// The subtree without the branches that none of `instances` take.
Tree pruned(const Tree& subtree, const isl::union_set& instances);
/// A copy of the loop for each of the parts, in a row. All but the one at `kept` are new loops.
Tree inParts(const State& state, const LoopRef& loop, const std::vector<isl::union_set>& parts,
             std::size_t kept = 0);

/// The first node at or below `path` that is no band or mark.
Path belowNest(const Tree& root, Path path);
/// Whether the loop at level `tile` counts the tiles of the one at level `point`.
bool tilesOf(const Placement& placement, std::size_t tile, std::size_t point);
/// The names of the statements that reach a node: "S0 and S1".
std::string statementsAt(const State& state, const Path& path);

/// Throws Misfit at the loop's line.
[[noreturn]] void refuse(const State& state, const LoopRef& loop, const std::string& message,
                         const StepCalls& remedy = {});
/// Refuses because of the node at `path`, and offers to drop it.
[[noreturn]] void refuseNode(const Tree& root, const Path& path, const std::string& aim);
/// Refuses because the perfect nest that starts at `loop` ends too soon.
[[noreturn]] void refuseImperfect(const State& state, const LoopRef& loop, const std::string& aim);
/// Refuses if there is an extension or expansion node at or below `path`.
void requireNoReshaping(const Tree& root, const Path& path, const std::string& aim);

inline const std::string& nameOf(const State& state, const LoopRef& loop) {
  return loopAt(state.tree, loop).name();
}

} // namespace espalier
