#pragma once

#include "core/engine/engine.h"
#include "core/measure/measurement.h"

namespace espalier {

class Bench;
/// Learns more from a bench that has just timed a state.
using Inspection = std::function<void(Bench&, Measurement&)>;

/// Builds the user's own code and the state's, compares their results, and times both in child
/// processes. A mismatch is a result, with no times; code that does not build or run throws
/// RunError, and settings that do not fit the region throw Error. Builds are cached and do not
/// depend on sizes or threads, so a plot can call this for each of its points.
Measurement measureState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress = {}, const Cancel& cancel = {},
                         const Inspection& inspect = {});

/// A value for every parameter: those of `settings.sizes`, else those of the file's own call, else
/// an estimate from the number of instances. It builds and runs nothing. A run refines estimates by
/// timing the original; Measurement::sizes has the values used, the same for each state.
Sizes proposeSizes(Engine& engine, const RunSettings& settings, const Cancel& cancel = {});

} // namespace espalier
