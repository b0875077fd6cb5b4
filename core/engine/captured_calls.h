#pragma once

#include "core/engine/engine.h"
#include "core/measure/measurement.h"

namespace espalier {

/// Whether runs with these settings stand for several captured calls of the engine's region.
bool hasSeveralCalls(const Engine& engine, const RunSettings& settings);

/// Measures the state on each of those calls. The times are the mean of one call, weighted by how
/// often the program makes each. If a call is not verified, its measurement is the result.
Measurement measureOnCalls(Engine& engine, const Steps& steps, const RunSettings& settings,
                           const Progress& progress, const Cancel& cancel);

} // namespace espalier
