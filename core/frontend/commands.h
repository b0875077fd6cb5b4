#pragma once

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// Does what the request's "command" names, and returns the reply. Throws Error.
nlohmann::json runCommand(const nlohmann::json& request);

} // namespace espalier
