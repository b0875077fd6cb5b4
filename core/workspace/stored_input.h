#pragma once

#include "core/load/input.h"

#include <nlohmann/json.hpp>

#include <memory>

namespace espalier {

/// Adds the keys "input", "model" and "seal" to the JSON of a workspace.
void writeInput(const Input& input, const std::string& workspacePath, nlohmann::json& out);

/// The stored model needs no headers. If the text or the model was edited, the text is read again.
std::shared_ptr<const Input> readInput(const nlohmann::json& in, const std::string& workspacePath,
                                       const Cancel& cancel);

} // namespace espalier
