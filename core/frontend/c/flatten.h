#pragma once

#include "core/frontend/c/place.h"
#include "core/frontend/row_assumptions.h"

namespace espalier::c {

/// A subscript, and the points at which it is used.
struct Subscript {
  Polynomial value;
  isl::set where;
};

/// The dimensions that the subscripts of one array were flattened from.
struct Unflattened {
  /// The subscript in terms of those of the dimensions: `($0 * m + $1) * p + $2`.
  Code offset;
  /// One for each dimension, where there is one: none, m and p.
  std::vector<std::optional<isl::pw_aff>> extents;
  /// For each subscript, its value in each dimension, where that is known.
  std::vector<std::vector<std::optional<isl::pw_aff>>> values;
};

/// The array whose subscripts they are.
struct FlatArray {
  std::string label;
  bool written = false;
  int firstDimension = 0; ///< The number of its subscripts before these.
};

/// Empty unless all subscripts fit one shape, and stay in its rows for some large sizes.
/// `assumed` is what the region's arrays take for granted so far, and gains what this one does.
std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts,
                                     const FlatArray& array, Scope& scope, RowAssumptions& assumed);

} // namespace espalier::c
