#pragma once

// Messages on standard error, and the one object that --json prints.

#include "core/load/input.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier::app {

/// Writes to standard error. If that fails there is nobody to tell, so the command goes on.
template <typename... Values>
void tell(fmt::format_string<Values...> format, Values&&... values) {
  const std::string text = fmt::format(format, std::forward<Values>(values)...);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void printJson(const nlohmann::ordered_json& json);

nlohmann::ordered_json rejectedJson(const std::vector<RejectedLoop>& loops);

/// Tells the input's notes, and remembers its rejected loops for reportFailure.
void reportLoaded(const Input& input);

/// Tells why the command ends. With `json` it also prints an object, unless one was printed.
void reportFailure(const std::exception& failure, bool json);

} // namespace espalier::app
