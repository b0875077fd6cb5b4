#pragma once

// Histories as the JSON of a workspace. Every later release must open what an earlier one wrote:
// keys may be added, but none renamed without a migration.

#include "core/workspace/history.h"

#include <nlohmann/json.hpp>

namespace espalier {

/// The earlier versions of the source, which stored histories name by their position.
using EarlierInputs = std::vector<std::shared_ptr<const Input>>;

/// The keys "region", "function" and "line". Another release may find more or fewer regions in the
/// same text, so the position alone does not name one for good.
nlohmann::json placeJson(const RegionVersion& version);

/// The position of the region that placeJson described, if today's reader finds it in `input`.
std::optional<int> findPlace(const nlohmann::json& place, const Input& input);

nlohmann::json versionJson(const RegionVersion& version, const EarlierInputs& inputs);
RegionVersion readVersion(const nlohmann::json& in, const EarlierInputs& inputs);

/// The keys "states", "current" and "interrupted".
nlohmann::json historyJson(const History& history, const EarlierInputs& inputs);

/// Throws std::invalid_argument, or one of the JSON library's exceptions.
History readHistory(const nlohmann::json& in, const EarlierInputs& inputs);

} // namespace espalier
