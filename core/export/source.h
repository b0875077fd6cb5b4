#pragma once

#include "core/export/transformed_region.h"
#include "core/load/input.h"

namespace espalier {

/// What a run changes in an export, to call the region and to see which way it went.
struct Instrumentation {
  std::function<void(Lowered&)> trace;
  std::function<code::Block(code::Block)>
      surround; ///< Gets the statements that replace the region.
};

/// The user's C file with these regions replaced. All other bytes stay as they are, but for the
/// regions' own pragmas, and the definitions that go before the changed functions.
std::string exportSource(const Input& input, std::vector<TransformedRegion> regions,
                         const Instrumentation& instrumentation = {});

} // namespace espalier
