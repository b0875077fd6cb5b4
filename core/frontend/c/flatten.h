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
  /// Of every dimension but the first: m and p for `(i * m + j) * p + k`.
  std::vector<isl::pw_aff> extents;
  /// For each subscript, its value in each dimension.
  std::vector<std::vector<isl::pw_aff>> values;
};

/// Empty unless all subscripts fit one shape, and stay in its rows for some large sizes.
/// `assumed` is what the region's arrays take for granted so far, and gains what this one does.
std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts,
                                     RowAssumptions& assumed);

} // namespace espalier::c
