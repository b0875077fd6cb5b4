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
/// normalised, that form takes its place. The regions are the same each time. If `line` is not 0,
/// only the nest that holds it is read.
FunctionReading readFunction(Function& function, const Places& places, int line);

/// The user's functions that have loops; if `line` is not 0, one that holds it.
std::vector<Function*> functionsWithLoops(Module& module, const Places& places, int line);

} // namespace espalier::ir
