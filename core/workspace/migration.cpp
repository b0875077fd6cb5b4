#include "core/workspace/migration.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace espalier {
namespace {

using nlohmann::json;

/// Format 1 named a region only by its position in the stored model, and its chosen region need not
/// have a history. A state could be refused only if the user had forced it.
void migrateFormat1(json& workspace) {
  json& histories = workspace["histories"];
  const json& chosen = workspace.at("region");
  if (std::none_of(histories.begin(), histories.end(),
                   [&](const json& history) { return history.at("region") == chosen; }))
    histories.push_back(
        {{"region", chosen}, {"current", 0}, {"states", json::array({json::object()})}});

  const json regions = workspace.value("/model/file/regions"_json_pointer, json::array());
  for (json& history : histories) {
    if (const int position = history.at("region");
        position >= 0 && position < std::ssize(regions)) {
      history["function"] = regions[position].at("function");
      history["line"] = regions[position].at("lines").at("first");
    }
    for (json& state : history.at("states"))
      if (const json verdict = state.value("verdict", json()); !verdict.is_null())
        state["forced"] = verdict.at("kind") == "illegal" || verdict.at("kind") == "unknown";
  }
}

} // namespace

void migrateWorkspace(json& workspace) {
  if (workspace.at("espalier") < 2)
    migrateFormat1(workspace);
}

} // namespace espalier
