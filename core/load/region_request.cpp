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
  nlohmann::json request = {{"command", command},     {"path", input.path},
                            {"module", input.module}, {"function", region.function},
                            {"position", position},   {"line", input.line}};
  if (input.line != 0 && input.origin)
    request["origin"] = {{"name", input.origin->path}, {"text", input.origin->text}};
  return request;
}

} // namespace espalier
