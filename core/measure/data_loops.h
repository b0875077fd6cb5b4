#pragma once

// Valid bounds for loops that read them from arrays: the offsets of compressed rows, and the counts
// of neighbour lists.

#include "core/measure/footprints.h"
#include "core/measure/measurement.h"
#include "core/model/program.h"

namespace espalier {

/// A loop with an end that only the data tell.
struct DataLoop {
  int iterator = 0;
  std::vector<std::size_t> statements; ///< Those inside it, by position.
  bool openBelow = false;
  /// The arrays that its lower and its upper end are read from, perhaps by way of scalars.
  std::set<std::string> lower;
  std::set<std::string> upper;
};

/// Each comes after those around it.
std::vector<DataLoop> dataLoopsOf(const Program& program);

/// Chooses `values` for the arrays that hold bounds, so that the loops stay within the declared
/// sizes of what they touch. Returns the domain that each statement then keeps to.
std::vector<isl::set> closeDataLoops(const Program& program, const std::vector<DataLoop>& loops,
                                     const Sizes& sizes,
                                     std::map<std::string, BoundValues>& values);

} // namespace espalier
