#include "core/load/region_request.h"

#include <nlohmann/json.hpp>

namespace espalier {

nlohmann::json regionRequest(const std::string& command, const Input& input,
                             const RegionDescription& region) {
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
