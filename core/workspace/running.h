#pragma once

#include "core/measure/measurement.h"
#include "core/workspace/engine.h"

namespace espalier {

/// Builds the user's own code and the state's, compares their results, and times both in child
/// processes. A mismatch is a result; code that does not build or run throws RunError.
Measurement measureState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress = {}, const Cancel& cancel = {});

} // namespace espalier
