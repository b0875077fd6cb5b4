#pragma once

// Rows whose lengths divide each other, as in `(i * m + j) * p + k`, are the delineariser's work.
// This adds the shapes in which they do not. In `t * width + h * size + i` the rows of `width` have
// a gap at their end: the two sides of it are shaped apart, and the inner must fit in a row.

#include "core/frontend/c/offsets.h"

namespace espalier::c {

/// An offset is `start` plus the sum of each dimension's subscript times its stride.
struct Shape {
  struct Dimension {
    Sum stride;
    std::optional<Sum> extent;
    std::vector<std::optional<Sum>> subscripts;
  };
  std::vector<Dimension> dimensions;
  Sum start;
  std::vector<isl::pw_aff> room; ///< What it takes for granted: none of these is negative.
};

/// The shape that all the offsets fit, if there is one. `assumed` gains what it takes for granted.
/// Throws Unsupported.
std::optional<Shape> findShape(Offsets& offsets, bool written, Scope& scope,
                               RowAssumptions& assumed);

} // namespace espalier::c
