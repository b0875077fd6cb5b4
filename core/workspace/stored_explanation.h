#pragma once

// Explanations and plans as the JSON of a workspace.

#include "core/explain/explanation.h"
#include "core/explain/named_plan.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

void to_json(nlohmann::json& json, const Explanation& object);
void from_json(const nlohmann::json& json, Explanation& object);
void to_json(nlohmann::json& json, const NamedPlan& object);
void from_json(const nlohmann::json& json, NamedPlan& object);

} // namespace espalier
