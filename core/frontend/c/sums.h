#pragma once

// Integers that are polynomials of a kind: sums in which iterators may be multiplied by sizes.

#include "core/frontend/c/affine.h"

namespace espalier::c {

/// `factor` times each of `strides`, which are functions of the parameters alone.
struct Term {
  isl::pw_aff factor;
  std::vector<isl::pw_aff> strides;
};

/// A sum, such as the `i * ld + j` of a flattened array.
using Polynomial = std::vector<Term>;

Polynomial sumOf(Polynomial left, const Polynomial& right);
Polynomial negated(Polynomial sum);
/// Empty if it would multiply two iterators.
std::optional<Polynomial> productOf(const Polynomial& left, const Polynomial& right);
/// `then` at the first points, and `otherwise` at the second, which are others.
Polynomial merged(const Polynomial& then, const isl::set& first, const Polynomial& otherwise,
                  const isl::set& second);
/// The same value at these points, multiplied out, with one term for each product of strides.
Polynomial simplified(const Polynomial& sum, const isl::set& points);
/// A size such as `max(n, 0)` or `n / 2` has one case for all but small or negative values. This
/// is the sum with only those cases, and `holds` is narrowed to where that is right.
Polynomial forLargeSizes(const Polynomial& sum, isl::set& holds);

/// The value of a sum that has no strides.
std::optional<isl::pw_aff> affineValue(const Polynomial& sum);
/// The same, with a parameter for each product of sizes. Empty if an iterator has a stride.
std::optional<isl::pw_aff> valueWithProducts(const Polynomial& sum, Scope& scope);
std::vector<isl::id> symbolsIn(const Polynomial& sum);
bool hasUnknowns(const Polynomial& sum);

/// Throws NotAffine.
Polynomial polynomialOf(const Expr* expr, Evaluator& evaluator);
/// The same with an unknown for each part that is no polynomial: `?1 * n + j` for `at[i] * n + j`.
/// It needs no commit.
Polynomial estimateOf(const Expr* expr, const Evaluator& evaluator);

} // namespace espalier::c
