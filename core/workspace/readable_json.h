#pragma once

// JSON for people to read and compare: a string of several lines is written as {"lines": [...]},
// and one that is not UTF-8 as {"latin1": "..."}, so that any bytes come back as they were.

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace espalier {

std::string dumpReadable(nlohmann::json value);

/// Throws nlohmann::json::exception, or std::invalid_argument if it is nested absurdly deep.
nlohmann::json parseReadable(const std::string& text);

/// The message of such an exception, without the library's own code before it.
std::string withoutJsonCode(const std::string& message);

} // namespace espalier
