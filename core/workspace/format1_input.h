#pragma once

#include "core/load/input.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// Completes the input of a workspace in format 1, whose kind, path, text and flags are set. That
/// format kept the headers inside its model, and none that were found through -isystem.
std::shared_ptr<const Input> readFormat1Input(Input input, const nlohmann::json& workspace,
                                              const Cancel& cancel);

} // namespace espalier
