#pragma once

// Statements and expressions in the vectors of GCC's extension, which clang has too.

#include "core/lower/lanes.h"

namespace espalier {

/// What was needed to write a block in vectors.
struct VectorNeeds {
  long widestBits = 0;         ///< Of the numbers in the lanes.
  bool branchesByLane = false; ///< Some lanes had to be taken one by one, each with its own test.
  bool storesInMasks = false;  ///< Some lanes of a vector are stored, and others not.
  bool takesRoots = false;     ///< It uses VectorSetting::failedRoots.
};

struct VectorSetting {
  /// Gives a name for a new variable.
  std::function<std::string(const std::string& wanted)> name;
  /// A mask of ints, which collects the lanes whose square roots must set errno.
  Expr failedRoots;
  /// Scalars may have other types in another build, and the code must still compile there.
  bool castsScalars = false;
  const Program* program = nullptr;
  const Target* target = nullptr;
};

/// A loop over the lanes.
code::Node overLanes(const Lanes& lanes, code::Block body);

/// The scalar in each lane.
Expr broadcast(const Type& vector, const Expr& scalar);

/// What the instance does in one copy of a block. None if it must be run lane by lane.
///
/// Each lane computes just what its iteration did, in the same types and order. A lane whose
/// condition fails touches no memory that the region does not, and computes on ones, so that it
/// raises no exception.
std::optional<code::Block> inVectors(const code::Instance& instance, const Lanes& lanes, long copy,
                                     const VectorSetting& setting, VectorNeeds& needs);

/// The same for a value. What it needs first is added to `before`.
Expr valueInVectors(const Expr& value, const Lanes& lanes, long copy, const VectorSetting& setting,
                    VectorNeeds& needs, code::Block& before);

} // namespace espalier
