#pragma once

// Wrap-arounds, such as `(x + 1) % w`. They are not affine, but in the interior of a loop the
// quotient is one number, and there they are.

#include "core/legality/order.h"

namespace espalier {

/// For each wrap-around of the statement that moves with the loop at `level`: the instances at
/// which it has its usual quotient. `widthOf` tells how many iterations a set of instances spans.
std::vector<isl::set> interiorsOfWraps(const Program& program, const Placement& placement,
                                       int level,
                                       const std::function<isl::val(const isl::set&)>& widthOf);

/// Replaces each wrap-around whose quotient is the same in all instances of the statement, and
/// makes the accesses that they obscured as exact as they now are.
void unwrap(const Program& program, Statement& statement);

/// { Array[] }: the elements that an access can touch whose subscripts are affine or wrap around,
/// as `(x + 1) % w` stays below w. None if it has others.
std::optional<isl::set> elementsWithinWraps(const Program& program, const Statement& statement,
                                            const Access& access);

} // namespace espalier
