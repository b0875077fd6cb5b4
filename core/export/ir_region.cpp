#include "core/export/ir_region.h"

#include "core/model/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {

nlohmann::json irRegionRequest(const std::string& command, const Input& input,
                               const RegionDescription& region, const std::string& format) {
  if (input.kind != InputKind::Ir)
    throw Error(
        fmt::format("{}: the format {} is for regions that were loaded from LLVM IR. Try: {}",
                    input.path, format, input.kind == InputKind::C ? "--ir" : "--format isl"));
  int position = 0;
  for (const RegionDescription& other : input.file.regions) {
    if (&other == &region)
      break;
    position += other.function == region.function;
  }
  return {{"command", command},
          {"path", input.path},
          {"module", input.module},
          {"function", region.function},
          {"position", position}};
}

} // namespace espalier
