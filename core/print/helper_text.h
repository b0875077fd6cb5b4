#pragma once

#include <set>
#include <string>

namespace espalier {

/// The macro through which exported C++ reaches a private field.
inline constexpr const char* memberOpener = "ESPALIER_OPEN";

/// Of the helpers that are functions.
enum class Linkage { Internal, Weak };

/// The definitions of those of `called` that are helpers (lower/helpers.h), as one block for file
/// scope. Those that `present` names are left out. They include no header, whose names could clash
/// with the user's, and all their own names start with "espalier_".
std::string helperDefinitions(const std::set<std::string>& called,
                              const std::set<std::string>& present = {},
                              Linkage linkage = Linkage::Internal);

} // namespace espalier
