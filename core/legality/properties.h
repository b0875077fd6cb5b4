#pragma once

// What the dependences say about the loops of a tree.

#include "core/legality/dependences.h"
#include "core/model/state.h"

#include <map>

namespace espalier {

/// Calls `visit` with the pairs below `loop` that no loop around it carries, and the position of
/// the loop among the levels of both placements.
void forEachUncarried(const Dependences& dependences, const Order& order, const LoopRef& loop,
                      const std::function<void(const Placement& source, const Placement& sink,
                                               std::size_t level, const isl::map& pairs)>& visit);

/// { [sink's value - source's value, for the loops among levels [begin, end)] }
isl::set distances(const isl::map& pairs, const Placement& source, const Placement& sink,
                   std::size_t begin, std::size_t end);

struct LoopProperties {
  bool parallel = true; ///< It carries no dependence.
  /// This many perfectly nested loops, from this one on, have no negative distance.
  int permutable = 1;
};

/// For every loop of a state that can be checked.
std::map<LoopRef, LoopProperties> loopProperties(const State& state);

/// A loop and those perfectly nested in it, outermost first. Marks between them do not count.
std::vector<LoopRef> perfectNest(const Tree& root, const LoopRef& loop);

} // namespace espalier
