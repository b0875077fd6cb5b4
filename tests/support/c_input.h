#pragma once

#include "core/load/input.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

namespace espalier::test {

/// Loads C text as the file "kernel.c". Throws InputError.
inline FileDescription loadC(const std::string& text, const std::vector<std::string>& flags = {}) {
  return load({.path = "kernel.c", .text = text, .flags = flags})->file;
}

/// How often the first statement of the first region runs, if it is in one loop that starts at 0.
inline long iterationsIn(const Input& input) {
  const isl::set domain(islContext(), input.file.regions.at(0).statements.at(0).domain);
  return toLong(greatestOf(domain, 0)) + 1;
}

} // namespace espalier::test
