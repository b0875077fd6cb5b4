#pragma once

#include "core/engine/engine.h"
#include "core/explain/named_plan.h"

namespace espalier {

/// Divides the plain steps of a plan, taken after `before`, into stages, and says what each is for.
/// The numbers in the reasons are for the sizes that a plan for `settings` expects.
std::vector<PlanStage> stagesOf(Engine& engine, const Steps& before, const Steps& plan,
                                const RunSettings& settings, const Cancel& cancel = {});

} // namespace espalier
