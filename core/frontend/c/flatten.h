#pragma once

#include "core/frontend/c/place.h"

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
std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts);

} // namespace espalier::c
