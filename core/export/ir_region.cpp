#include "core/export/ir_region.h"

#include "core/load/ir_input.h"
#include "core/load/region_request.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {

nlohmann::json irRegionRequest(const std::string& command, const Input& input,
                               const RegionDescription& region, const std::string& format,
                               const Cancel& cancel) {
  if (!input.frontEnd().hasModule)
    throw Error(
        fmt::format("{}: the format {} is for regions that were loaded from LLVM IR. Try: {}",
                    input.path, format, input.frontEnd().regionsInText ? "--ir" : "--format isl"));
  nlohmann::json request = regionRequest(command, input, region);
  if (isCompiled(input.path))
    request["optimizing"] = moduleForOptimizing(input, cancel);
  return request;
}

} // namespace espalier
