#pragma once

#include "core/measure/data_loops.h"
#include "core/measure/measurement.h"
#include "core/model/program.h"

namespace espalier {

/// How much work and memory a program takes, given a value for every parameter.
class Workload {
public:
  explicit Workload(std::shared_ptr<const Program> program);

  /// A rough count, for choosing sizes.
  double instances(const Sizes& sizes) const;
  double flops(const Sizes& sizes) const;
  Footprints footprints(const Sizes& sizes) const;
  /// Whether data decide which elements it touches, so that some data may not suit it.
  bool dependsOnData() const { return dependsOnData_; }

private:
  struct Reached {
    const Array* array;
    isl::set elements;
    std::vector<bool> byData; ///< For each dimension, whether data selects the subscript.
    bool whole = false;       ///< A run needs all its declared elements.
  };
  isl::set elementsOf(const Reached& reached, const std::vector<isl::set>& domains) const;

  std::shared_ptr<const Program> program_;
  std::vector<isl::set> typical_; ///< The typical domain of each statement.
  std::vector<DataLoop> dataLoops_;
  std::vector<Reached> arrays_;
  std::vector<Reached> locals_; ///< The arrays that the region declares, and subscripts by data.
  bool dependsOnData_ = false;
};

/// The program with these lengths, by label, for the first dimensions that its arrays leave open.
/// Throws Error if one names no such array.
std::shared_ptr<const Program> withExtents(const std::shared_ptr<const Program>& program,
                                           const Sizes& extents);

/// The set at these values of its parameters, and without parameters.
isl::set fixedAt(isl::set set, const Sizes& sizes);

/// The value of a parameter that stands for a product, from those of its factors.
long productAt(const Parameter& parameter, const Sizes& sizes);

} // namespace espalier
