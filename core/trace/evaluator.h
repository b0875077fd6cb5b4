#pragma once

#include "core/measure/measurement.h"

#include <isl/cpp.h>

#include <optional>
#include <vector>

namespace espalier {

/// A function of instances at fixed sizes, in machine integers: a hundred times faster than isl.
class Evaluator {
public:
  /// `function` must be defined on all of `instances`, whose parameters have the values of `sizes`.
  Evaluator(const isl::pw_aff& function, const isl::set& instances, const Sizes& sizes);

  long operator()(const std::vector<long>& iteration) const;

private:
  /// floor((constant + coefficients · iteration + factors · floors) / denominator)
  struct Quotient {
    long constant = 0;
    long denominator = 1;
    std::vector<long> coefficients;
    std::vector<long> factors;
    std::vector<Quotient> floors;

    long at(const std::vector<long>& iteration) const;
  };
  /// A conjunction: each of `zero` is 0, and none of `positive` is below 0.
  struct Case {
    std::vector<Quotient> zero;
    std::vector<Quotient> positive;
    Quotient value;
  };

  static Quotient compile(const isl::aff& function, const Sizes& sizes);

  std::vector<Case> cases_;
};

/// The one combination of parameter values.
isl::set parameterPoint(const Sizes& sizes);

/// The coordinates of each element of a bounded set whose parameters are fixed.
std::vector<std::vector<long>> elementsOf(const isl::set& set);

} // namespace espalier
