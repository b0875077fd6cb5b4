#pragma once

#include "core/model/description.h"

#include <string>
#include <vector>

namespace espalier::c {

/// Finds the regions of a C file, and says why each other loop is in none. Throws InputError if
/// the file does not compile or is past a limit.
FileDescription readC(const std::string& path, const std::string& text,
                      const std::vector<std::string>& flags);

} // namespace espalier::c
