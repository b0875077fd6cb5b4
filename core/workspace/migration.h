#pragma once

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// The format that this release writes.
constexpr int workspaceFormat = 2;

/// Adds to the JSON of a workspace in an earlier format what today's has. Its "espalier" key stays,
/// and still tells which format the stored input is in.
void migrateWorkspace(nlohmann::json& workspace);

} // namespace espalier
