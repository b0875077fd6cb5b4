#pragma once

// JSON text must be UTF-8, and users' files need not be. These two write each byte of a string as
// the character of that number, so that any bytes come back as they were.

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace espalier {

std::string dumpBytes(nlohmann::json value);

/// Throws nlohmann::json::exception if the text is not JSON.
nlohmann::json parseBytes(std::string_view text);

} // namespace espalier
