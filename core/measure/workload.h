#pragma once

#include "core/measure/measurement.h"
#include "core/model/program.h"

namespace espalier {

/// The first and last subscript in each dimension; the last is smaller if there is no element.
using Box = std::vector<std::pair<long, long>>;

/// The data that a run needs at some sizes.
struct Footprints {
  std::map<std::string, Box> boxes; ///< By Array::name.
  long indexLimit = 0;              ///< If subscripts depend on data, integers must stay below it.
  double bytes = 0;                 ///< An estimate, for one copy.
};

/// How much work and memory a program takes, given a value for every parameter.
class Workload {
public:
  explicit Workload(std::shared_ptr<const Program> program);

  /// A rough count, for choosing sizes.
  double instances(const Sizes& sizes) const;
  double flops(const Sizes& sizes) const;
  Footprints footprints(const Sizes& sizes) const;

private:
  struct Reached {
    const Array* array;
    isl::set elements;
    std::vector<bool> byData; ///< For each dimension, whether data selects the subscript.
  };
  std::shared_ptr<const Program> program_;
  std::vector<Reached> arrays_;
};

/// The set at these values of its parameters, and without parameters.
isl::set fixedAt(isl::set set, const Sizes& sizes);

/// The value of a parameter that stands for a product, from those of its factors.
long productAt(const Parameter& parameter, const Sizes& sizes);

} // namespace espalier
