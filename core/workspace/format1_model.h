#pragma once

#include "core/model/description.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// Today's description from the one that format 1 stored, in which bodies, types and elements were
/// C text. This is the way in for a `text` that cannot be read again, as when it needs a header
/// that was not stored. The sets and maps stay as they were.
FileDescription migrateFormat1Model(const nlohmann::json& file, const std::string& text);

} // namespace espalier
