#pragma once

// Cheap bounds on how far a loop moves from a dependence's source to its sink. They settle most
// levels of most dependences, and isl is asked about the rest.

#include <isl/cpp.h>

#include <limits>
#include <optional>
#include <vector>

namespace espalier {

/// Whole numbers from `least` to `most`, either of which may be infinite.
struct Gap {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  bool isZero() const { return least == 0 && most == 0; }
};

/// The sink's iterators minus the source's, for the leading dimensions that both have.
using Gaps = std::vector<Gap>;

Gaps iteratorGaps(const isl::basic_map& pairs);

/// A loop's value for one statement: a linear function, plus multiples of rounded quotients of
/// others.
struct ValueShape {
  struct Linear {
    std::vector<double> factors; ///< Of the iterators, without zeros at the end.
    std::vector<std::pair<const char*, double>> parameters; ///< By isl's own, unique strings.
    double constant = 0;
  };
  struct Quotient {
    double factor = 0;
    double divisor = 1;
    Linear dividend;
  };
  Linear linear;
  std::vector<Quotient> quotients;
};

/// None if the function has several pieces, nested divisions or large numbers.
std::optional<ValueShape> shapeOf(const isl::pw_aff& value);

/// The sink's value minus the source's; unbounded where the two have different shapes.
Gap valueGap(const std::optional<ValueShape>& source, const std::optional<ValueShape>& sink,
             const Gaps& iterators);

} // namespace espalier
