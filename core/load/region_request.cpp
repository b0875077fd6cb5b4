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
  if (input.line != 0 && (input.origin || languageOf(input.path) != SourceLanguage::Ir)) {
    const StoredFile source = input.origin.value_or(StoredFile{input.path, input.text});
    request["origin"] = {{"name", source.path}, {"text", source.text}};
  }
  return request;
}

} // namespace espalier
