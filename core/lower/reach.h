#pragma once

#include "core/model/program.h"

namespace espalier {

/// { Array[] }: the elements within the declared extents of dimensions `first` to `last`, where
/// those are known. `space` is the array's.
isl::set declaredElements(const Array& array, const isl::space& space, int first, int last);

/// { Array[] }: the footprint, cut to the declared extents where it can only overshoot them: in
/// inner dimensions, and where a subscript depends on data. It may still be unbounded. It suits
/// test data, and not a guard, since it trusts the size that a parameter declares.
isl::set reach(const Program& program, const Array& array);

/// The same cut, of some of its elements.
isl::set withinDeclared(const Array& array, const isl::set& elements);

/// Whether a valid call may pass a longer array than its first extent says, as for `double x[100]`.
bool isOpenEnded(const Program& program, const Array& array);

/// Those of the elements that the array can have in a valid call, as far as its type tells.
isl::set possibleElements(const Program& program, const Array& array, const isl::set& elements);

bool boundedIn(const isl::set& elements, int dimension);

} // namespace espalier
