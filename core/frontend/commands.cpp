#include "core/frontend/commands.h"

#include "core/frontend/c/reader.h"
#include "core/frontend/ir/commands.h"
#include "core/model/description_json.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

#include <map>

namespace espalier {

using nlohmann::json;

json runCommand(const json& request) {
  static const std::map<std::string, json (*)(const json&)> commands = {
      {"readC",
       [](const json& request) -> json {
         return {{"file", c::readC(request.at("path"), request.at("text"), request.at("flags"))}};
       }},
      {"readIr", ir::readIr},
      {"replaceRegion", ir::replaceRegion},
      {"scheduleWithPolly", ir::scheduleWithPolly},
      {"writeJscop", ir::writeJscop},
  };
  const std::string name = request.at("command");
  const auto found = commands.find(name);
  if (found == commands.end())
    throw Error("espalier-worker has no command " + name + "; rebuild it");
  return found->second(request);
}

} // namespace espalier
