#pragma once

// What the planner knows about the loops of one state.

#include "core/legality/order.h"
#include "core/measure/measurement.h"
#include "core/model/state.h"
#include "core/search/planner/shape.h"

#include <map>

namespace espalier::planner {

class Survey {
public:
  /// Lengths and amounts of work are those at `sizes`.
  Survey(State state, Sizes sizes);

  /// The same at other sizes.
  Survey at(Sizes sizes) const;

  const State& state() const { return state_; }
  const Order& order() const { return order_; }
  const Statement& statementOf(const Placement& placement) const;

  /// The statements in a loop, as they stand in the tree.
  std::vector<const Placement*> inside(const LoopRef& loop) const;
  /// The one of them with the most loops around it, and of those the most work.
  const Placement& mainOf(const LoopRef& loop) const;
  /// The loops around a statement, from `top` inward.
  static std::vector<LoopRef> loopsFrom(const LoopRef& top, const Placement& placement);
  /// The loops directly in `parent`, or those in no loop.
  std::vector<LoopRef> loopsIn(const std::optional<LoopRef>& parent) const;
  /// Of the deepest nest from this loop on; 1 for an innermost loop.
  int depth(const LoopRef& loop) const;

  const StatementShape& shape(const Placement& placement) const;
  Stride stride(const Placement& placement, const Access& access, const LoopRef& loop) const;
  /// The accesses with a large stride in the loop, weighted by their statements' share of its work.
  double largeStrides(const LoopRef& loop) const;
  /// Whether the statement has only one of the loop's iterations in each run of it.
  bool runsOnceIn(const Placement& placement, const LoopRef& loop) const;
  /// Whether the access updates one value in all the loop's iterations, as a sum or a maximum does.
  bool accumulates(const Placement& placement, const Access& access, const LoopRef& loop) const;
  /// Whether some access of the statement does.
  bool accumulates(const Placement& placement, const LoopRef& loop) const;
  /// Whether the loops and statements in it run the same iterations in each of its own.
  /// The ends of `ragged`, a loop inside it, may differ.
  bool hasLikeIterations(const LoopRef& loop, const std::optional<LoopRef>& ragged = {}) const;
  /// Whether its iterations depend on each other.
  bool carries(const LoopRef& loop) const;
  /// Whether an iteration depends on an earlier one's same or later statement. Only that keeps a
  /// compiler from running each statement for several iterations at once.
  bool carriesBackward(const LoopRef& loop) const;
  /// The loop's statements in the most groups that can each have a copy of it, in a legal order.
  std::vector<std::vector<const Placement*>> groups(const LoopRef& loop) const;
  /// Whether the range of `inner` depends on `others`, which are perfectly nested with it.
  bool isRagged(const LoopRef& inner, const std::vector<LoopRef>& others) const;

  /// About how many iterations it has in one run.
  long length(const LoopRef& loop) const;
  /// The instances of a statement, or of those in a loop.
  double work(const Placement& placement) const;
  double work(const LoopRef& loop) const;
  /// Of all the region's work.
  double share(const LoopRef& loop) const;
  /// Of the box of the elements that the region touches.
  double bytesOf(const Array& array) const;
  /// The same for all arrays that the loop touches.
  double bytesIn(const LoopRef& loop) const;

private:
  enum class Carried { Nothing, Forward, Backward };

  Carried carriedBy(const LoopRef& loop) const;
  Stride findStride(const Placement& placement, const Access& access, const LoopRef& loop) const;

  State state_;
  Sizes sizes_;
  Order order_;
  mutable std::map<std::tuple<const Placement*, const Access*, LoopRef>, Stride> strides_;
  mutable std::map<std::tuple<const Placement*, const Access*, LoopRef>, bool> sums_;
  mutable std::map<const Placement*, double> work_;
  mutable std::map<const Placement*, StatementShape> shapes_;
  mutable std::map<std::string, double> bytes_;
  mutable std::map<LoopRef, Carried> carried_;
};

} // namespace espalier::planner
