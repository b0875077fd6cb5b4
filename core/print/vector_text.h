#pragma once

#include <set>
#include <string>

namespace espalier {

/// The vector types and macros among `used`, but for those that the file has already.
std::string vectorDefinitions(const std::set<std::string>& used,
                              const std::set<std::string>& present);

} // namespace espalier
