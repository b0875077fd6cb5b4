#pragma once

// What `run --explain` prints.

#include "core/explain/named_plan.h"
#include "core/measure/measurement.h"
#include "core/print/listing.h"

#include <nlohmann/json.hpp>

namespace espalier::app {

/// Adds `loops`, `lines`, `roofline`, `hot_loops`, and the same for the original in `before`. They
/// are null if the measurement has no explanation.
void addExplanation(nlohmann::ordered_json& json, const Measurement& measurement);
nlohmann::ordered_json stagesJson(const NamedPlan& plan);

/// The code, with each line's share if that is known, and the remarks beside its loops.
std::string annotatedCode(const Listing& code, const Measurement& measurement);
/// The shares of the loops, and the bounds, before and after. Empty without an explanation.
std::string explanationText(const Measurement& measurement);
/// The stages with their reasons, and their times if they have them.
std::string stagesText(const NamedPlan& plan);

} // namespace espalier::app
