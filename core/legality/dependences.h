#pragma once

#include "core/legality/gaps.h"
#include "core/legality/order.h"
#include "core/legality/verdict.h"
#include "core/model/program.h"

#include <memory>
#include <vector>

namespace espalier {

/// All pairs of instances of two statements that touch one element of an array, one of them
/// writing, in the reference order. Pairs with other writes between them are included.
struct Dependence {
  DependenceKind kind = DependenceKind::Flow;
  std::string array; ///< Array::name; empty if no array carries it, as for an early exit.
  isl::map pairs;    ///< { Source[] -> Sink[] }
  /// Updates of a reduction that may be reordered: they need no order, but must not race.
  bool reorderable = false;
};

/// The dependences from one statement to another.
struct StatementDependences {
  int source = 0; ///< Positions in Program::statements.
  int sink = 0;
  std::vector<Dependence> parts;
  isl::map ordered; ///< The union of the parts that are not reorderable.
  /// The same in convex pieces, each with the bounds on its distances.
  std::vector<std::pair<isl::map, Gaps>> pieces;
};

using Dependences = std::vector<StatementDependences>;

/// Computed at the first call for a program, and kept while the program lives.
const Dependences& dependencesOf(const std::shared_ptr<const Program>& program);

/// The program's reference order, kept likewise.
const Order& referenceOrder(const std::shared_ptr<const Program>& program);

/// Calls `visit` for each pair of placements at or below `node` that has dependences, with the
/// ordered ones among them.
void forEachDependence(
    const Dependences& dependences, const Order& order, const Path& node,
    const std::function<void(const StatementDependences&, const Placement& source,
                             const Placement& sink, const isl::map& pairs)>& visit);

} // namespace espalier
