#pragma once

// The door to explanations. These calls block, and follow the rules of the Engine.

#include "core/engine/engine.h"
#include "core/explain/explanation.h"
#include "core/explain/named_plan.h"

namespace espalier {

/// measureState, which then samples the builds that it timed. A verified result has an explanation,
/// or else a note that says why not.
Measurement explainState(Engine& engine, const Steps& steps, const RunSettings& settings,
                         const Progress& progress = {}, const Cancel& cancel = {});

/// The plan with which `steps` end, with the time before it and after each of its stages. All are
/// the best of a few runs on the same data. Their results are not compared.
NamedPlan timeStages(Engine& engine, const Steps& steps, NamedPlan plan,
                     const RunSettings& settings, const Progress& progress = {},
                     const Cancel& cancel = {});

} // namespace espalier
