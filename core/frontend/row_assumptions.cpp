#include "core/frontend/row_assumptions.h"

#include <algorithm>

namespace espalier {

Room roomIn(const isl::set& running, const isl::set& left) {
  if (running.is_subset(left.affine_hull()))
    return Room::Free;
  return left.is_empty() ? Room::None : Room::Pinned;
}

Room RowAssumptions::roomWith(const std::vector<RowAssumption>& more) const {
  RowAssumptions all = *this;
  all.add(more);
  Room least = Room::Free;
  for (size_t judged = made_.size(); judged < all.made_.size(); ++judged) {
    const RowAssumption& own = all.made_[judged];
    const isl::set running = given_ ? own.running.intersect(*given_) : own.running;
    isl::set left = running.subtract(own.leaving);
    // One that rules the statement out by itself is no contradiction: it says that a branch is not
    // taken, or that no columns remain for a second loop.
    for (const RowAssumption& other : all.made_)
      if (!running.is_subset(other.leaving))
        left = left.subtract(other.leaving).coalesce();
    least = std::min(least, roomIn(running, left));
  }
  return least;
}

void RowAssumptions::add(const std::vector<RowAssumption>& more) {
  for (const RowAssumption& next : more)
    if (std::ranges::none_of(made_, [&](const RowAssumption& made) {
          return made.leaving.is_equal(next.leaving) && made.running.is_equal(next.running);
        }))
      made_.push_back(next);
}

} // namespace espalier
