#include "core/export/ir_region.h"

#include "core/load/region_request.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {

nlohmann::json irRegionRequest(const std::string& command, const Input& input,
                               const RegionDescription& region, const std::string& format) {
  if (!input.frontEnd().hasModule)
    throw Error(
        fmt::format("{}: the format {} is for regions that were loaded from LLVM IR. Try: {}",
                    input.path, format, input.frontEnd().regionsInText ? "--ir" : "--format isl"));
  return regionRequest(command, input, region);
}

} // namespace espalier
