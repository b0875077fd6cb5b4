#pragma once

#include "core/load/input.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// A request to the worker about one of the regions of an input that was loaded from IR.
nlohmann::json regionRequest(const std::string& command, const Input& input,
                             const RegionDescription& region);

} // namespace espalier
