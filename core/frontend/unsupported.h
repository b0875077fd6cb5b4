#pragma once

#include <stdexcept>
#include <string>

namespace espalier {

/// Why some loops are no region, in the user's terms.
struct Unsupported : std::runtime_error {
  Unsupported(const std::string& reason, std::string change, const char* code = "unsupported")
      : std::runtime_error(reason), advice(std::move(change)), cause(code) {}
  std::string advice;
  const char* cause; ///< As in RejectedLoop.
};

} // namespace espalier
