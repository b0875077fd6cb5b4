#include "app/messages.h"

#include "core/load/region_error.h"

namespace espalier::app {
namespace {

using Json = nlohmann::ordered_json;

bool printedJson = false;
std::optional<std::vector<RejectedLoop>> rejectedOfFile;

std::string textOf(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace

void printJson(const Json& json) {
  printedJson = true;
  fmt::print("{}", textOf(json));
}

Json rejectedJson(const std::vector<RejectedLoop>& loops) {
  Json list = Json::array();
  for (const RejectedLoop& loop : loops)
    list.push_back({{"function", loop.function},
                    {"line", loop.line},
                    {"cause", loop.cause},
                    {"reason", loop.reason},
                    {"advice", loop.advice}});
  return list;
}

void reportLoaded(const Input& input) {
  rejectedOfFile = input.file.rejected;
  for (const std::string& note : input.notes)
    tell("{}\n", note);
}

void reportFailure(const std::exception& failure, bool json) {
  tell("{}\n", failure.what());
  if (!json || printedJson)
    return;
  Json object = {{"error", failure.what()}};
  if (const auto* noRegion = dynamic_cast<const RegionError*>(&failure))
    object["rejected"] = rejectedJson(noRegion->rejected());
  else if (rejectedOfFile)
    object["rejected"] = rejectedJson(*rejectedOfFile);
  std::fputs(textOf(object).c_str(), stdout);
}

} // namespace espalier::app
