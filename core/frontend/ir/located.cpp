#include "core/frontend/ir/located.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/parsing.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

namespace espalier::ir {

LocatedRegion::LocatedRegion(const nlohmann::json& request)
    : module(parseModule(context, request.at("path"), request.at("module"))) {
  const std::string name = request.at("function");
  size_t position = request.at("position");
  for (Function* function : functionsWithLoops(*module)) {
    if (functionName(*function) != name)
      continue;
    FunctionReading reading = readFunction(*function, {});
    if (position < reading.regions.size()) {
      found = std::move(reading.regions[position]);
      normalized = reading.normalized;
      return;
    }
    position -= reading.regions.size();
  }
  throw Error(
      fmt::format("the region of {} is no longer found in its module; load the file again", name));
}

} // namespace espalier::ir
