#pragma once

// Tuning for several captured calls, or on several machines.

#include "core/engine/engine.h"
#include "core/search/tuning.h"

namespace espalier {

/// Whether `settings` have several calls or other machines, so that one search is not all.
bool needsSeveralSearches(const Engine& engine, const TuneSettings& settings);

/// As tuneState. Each machine searches by itself, in an order of its own, and the machines share
/// out the calls from the heaviest on. The best of all searches then race on every call, on the
/// first machine. If that machine is lost, the recipe is the best so far, and is not verified.
TuneResult tuneWidely(Engine& engine, const Steps& steps, const TuneSettings& settings,
                      const std::function<void(const TuneProgress&)>& progress, const Cancel& stop,
                      const Cancel& cancel);

} // namespace espalier
