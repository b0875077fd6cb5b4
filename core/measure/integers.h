#pragma once

// The integers that a run chooses, and how the source computes some of them from others.

#include "core/measure/measurement.h"
#include "core/model/program.h"

namespace espalier {

/// A parameter, or another number that a derivation or the user names.
struct Integer {
  /// What a larger value does to the number of instances.
  enum class Effect { Grows, Shrinks, None };

  std::string name; ///< Its key in Sizes.
  Expr code;
  std::optional<long> value; ///< What the file's own call passes, or its function sets.
  bool isParameter = false;
  std::optional<Expr> definition; ///< How it follows from others, if it does.
  Effect effect = Effect::None;
};

/// The parameters first. `given` may add the region's other variables.
std::vector<Integer> integersOf(const RegionDescription& region, const Sizes& given);

/// The key in Sizes of a variable or field that is no parameter.
std::string sizeKey(const Expr& code);

/// The value that an integer should have, given the largest of those that grow and are settled.
using Aim = std::function<long(std::size_t position, long largest)>;

/// A point of `points`, which has a dimension for each integer, that is close to the aim and
/// satisfies the definitions. One that the points rule out is dropped.
///
/// A definition such as `per = width / heads` is not affine, but becomes so once `heads` is fixed.
/// So factors and divisors are settled first, then `per`, and `width` follows as `per * heads`.
std::vector<long> closestPoint(const isl::set& points, const std::vector<Integer>& integers,
                               const Aim& aim);

/// The positions of the integers that are multiplied by others, or that divide them.
std::set<std::size_t> factorsAmong(const std::vector<Integer>& integers);

isl::set atLeast(const isl::set& points, std::size_t position, long value);
isl::set atMost(const isl::set& points, std::size_t position, long value);
isl::set withValue(const isl::set& points, std::size_t position, long value);

} // namespace espalier
