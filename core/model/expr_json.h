#pragma once

#include "core/model/expr.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

// A file has thousands of nodes, so fields at their defaults are left out, and one of C's own
// number types is just its name.
void to_json(nlohmann::json& json, const Type& type);
void from_json(const nlohmann::json& json, Type& type);
void to_json(nlohmann::json& json, const Expr& expr);
void from_json(const nlohmann::json& json, Expr& expr);

} // namespace espalier
