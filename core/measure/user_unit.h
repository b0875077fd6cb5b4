#pragma once

#include "core/load/input.h"

namespace espalier {

/// The user's file with `code` after the region's function, where it sees the macros and types that
/// the region sees. The functions that the region cannot reach are parsed, but not compiled.
std::string userUnit(const Input& input, const RegionSource& source, const std::string& code);

} // namespace espalier
