#pragma once

#include "core/model/description.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

// Missing keys keep their defaults, so that what an earlier release stored still reads.
void to_json(nlohmann::json& json, const FileDescription& file);   // NOLINT: the library's spelling
void from_json(const nlohmann::json& json, FileDescription& file); // NOLINT

} // namespace espalier
