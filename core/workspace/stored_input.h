#pragma once

// The input in a workspace. Its text, flags and headers are the format. The model is a cache of
// what the reader made of them, and is made again whenever it does not fit.

#include "core/load/input.h"

#include <nlohmann/json.hpp>

#include <memory>

namespace espalier {

/// Adds the keys "input", "model" and "seal" to the JSON of a workspace. Paths are stored relative
/// to the folder of `workspacePath`, or to the current one if that is empty.
void writeInput(const Input& input, const std::string& workspacePath, nlohmann::json& out);

/// Needs none of the user's files. If those are on disk as they were, they supply what an excerpt
/// left out. Throws InputError, or nlohmann::json::exception for a damaged workspace.
std::shared_ptr<const Input> readInput(const nlohmann::json& in, const std::string& workspacePath,
                                       const Cancel& cancel);

} // namespace espalier
