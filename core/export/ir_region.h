#pragma once

#include "core/load/input.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// A request to the worker about a region of a module. Throws Error, which names `format`, if the
/// input was not read as IR.
nlohmann::json irRegionRequest(const std::string& command, const Input& input,
                               const RegionDescription& region, const std::string& format,
                               const Cancel& cancel);

} // namespace espalier
