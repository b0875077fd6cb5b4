#pragma once

#include <cstddef>
#include <string>

namespace espalier {

/// "1 loop", "2 loops".
inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

} // namespace espalier
