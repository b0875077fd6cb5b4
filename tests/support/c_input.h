#pragma once

#include "core/load/input.h"

namespace espalier::test {

/// Loads C text as the file "kernel.c". Throws InputError.
inline FileDescription loadC(const std::string& text, const std::vector<std::string>& flags = {}) {
  return load({.path = "kernel.c", .text = text, .flags = flags})->file;
}

} // namespace espalier::test
