#pragma once

#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/stretch.h"

namespace espalier::ir {

/// How a stretch uses one of the function's variables in memory.
struct Storage {
  bool scalar = false; ///< A number that is only ever loaded and stored by name.
  bool local = false;  ///< No value passes into the stretch or out of it.
  bool liveOut = true; ///< It may be read after the stretch.
  int localDepth = 0;  ///< It lives for one iteration of this many of the stretch's loops.
};

Storage storageOf(const AllocaInst& slot, const Stretch& stretch, const LoopInfo& loops);

} // namespace espalier::ir
