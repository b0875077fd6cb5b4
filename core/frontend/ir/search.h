#pragma once

#include "core/frontend/ir/nest.h"

namespace espalier::ir {

struct FoundRegion {
  Stretch stretch;
  ErrorPaths errorPaths = ErrorPaths::Refuse;
  RegionDescription description;
};

struct FunctionReading {
  std::vector<FoundRegion> regions; ///< In the order of execution.
  std::vector<RejectedLoop> rejected;
  bool normalized = false;
};

/// Finds the longest runs of loops that can be modelled. If the function reads better once it is
/// normalised, that form takes its place. The regions are the same each time.
FunctionReading readFunction(Function& function, const Places& places);

/// The user's functions that have loops.
std::vector<Function*> functionsWithLoops(Module& module);

} // namespace espalier::ir
