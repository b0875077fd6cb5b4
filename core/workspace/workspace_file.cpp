// The .espalier format. The input, the histories and their timings are the format; the model that
// is stored with an input is only a cache.

#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/measure/capture.h"
#include "core/model/json_fields.h"
#include "core/workspace/migration.h"
#include "core/workspace/readable_json.h"
#include "core/workspace/stored_history.h"
#include "core/workspace/stored_input.h"
#include "core/workspace/workspace.h"

#include <QString>
#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace espalier {

// The names of these fields are keys of the format.
NLOHMANN_JSON_SERIALIZE_ENUM(Compiler, {{Compiler::Clang, "clang"}, {Compiler::Gcc, "gcc"}})
ESPALIER_JSON_FIELDS(RunSettings, sizes, contents, extents, compiler, flags, threads, seconds)
ESPALIER_JSON_FIELDS(RegionSettings, sizes, contents, extents)
ESPALIER_JSON_FIELDS(Replay, from, steps)
ESPALIER_JSON_FIELDS(LessonProgress, title, task, text, repairs, answers, met)

namespace {

using nlohmann::json;

json workJson(const History& history, const RegionSettings& aside, const EarlierInputs& earlier) {
  json out = historyJson(history, earlier);
  if (!aside.empty())
    out["setAside"] = aside;
  return out;
}

/// One for the chosen region, and for each that has a history or settings.
json historiesJson(Workspace workspace, const EarlierInputs& earlier) {
  std::set<int> regions{workspace.region};
  for (const auto& [region, history] : workspace.histories)
    regions.insert(region);
  for (const auto& [region, aside] : workspace.setAside)
    regions.insert(region);
  json all = json::array();
  for (const int region : regions)
    all.emplace_back(workJson(workspace.histories[region], workspace.setAside[region], earlier))
        .update(placeJson({workspace.input, region}));
  return all;
}

/// A version that no longer loads is null. Its steps are then tried as they were written.
EarlierInputs readEarlierInputs(const json& in, const std::string& path, const Cancel& cancel) {
  EarlierInputs inputs;
  for (const json& stored : in.value("earlier", json::array()))
    try {
      inputs.push_back(readInput(stored, path, cancel));
    } catch (const InputError&) {
      inputs.emplace_back();
    }
  return inputs;
}

/// Gives each stored history to its region. One whose region today's reader does not find is kept
/// as vanished.
void readHistories(const json& in, const EarlierInputs& earlier, Workspace& workspace) {
  const json& histories = in.at("histories");
  const int chosen = in.at("region");
  if (std::none_of(histories.begin(), histories.end(),
                   [&](const json& stored) { return stored.at("region") == chosen; }))
    throw std::invalid_argument(fmt::format("there is no region {}", chosen));
  for (const json& stored : histories) {
    History history = readHistory(stored, earlier);
    const RegionSettings aside = stored.value("setAside", RegionSettings());
    const bool isChosen = stored["region"] == chosen;
    const std::optional<int> region = findPlace(stored, *workspace.input);
    if (region && !workspace.histories.contains(*region)) {
      workspace.histories[*region] = std::move(history);
      if (!aside.empty())
        workspace.setAside[*region] = aside;
      if (isChosen) {
        workspace.region = *region;
        workspace.pending = in.value("pending", Replay());
      }
    } else if (!history.empty() || !aside.empty()) {
      history.retire({}, "its region was not found in the stored source");
      history.resume();
      workspace.vanished.push_back(
          {stored.value("function", ""), {}, std::move(history), aside, isChosen});
    }
  }
  const History& history = std::as_const(workspace).history();
  if (const int from = workspace.pending.from;
      from < 0 || from >= history.size() || history.at(from).stale())
    throw std::invalid_argument(fmt::format("there is no state {}", from));
}

VanishedRegion readVanished(const json& in, const EarlierInputs& earlier) {
  VanishedRegion region{in.at("function"), readVersion(in.at("last"), earlier),
                        readHistory(in, earlier), in.value("setAside", RegionSettings()),
                        in.value("chosen", false)};
  for (const HistoryState& state : region.history.states())
    if (state.parent >= 0 && !state.stale())
      throw std::invalid_argument("a state of a vanished region is not stale");
  return region;
}

void noteDropped(const std::vector<std::string>& stored, const std::vector<std::string>& kept,
                 Workspace& workspace) {
  for (const std::string& flag : stored)
    if (std::ranges::count(kept, flag) == 0)
      workspace.droppedFlags.push_back(flag);
}

Workspace readWorkspace(const json& in, const std::string& path, const Cancel& cancel) {
  Workspace workspace{readInput(in, path, cancel)};
  workspace.standsAlone = true;
  const RunSettings settings = in.value("settings", RunSettings());
  workspace.settings = withCaptureBeside(settings, path);
  workspace.settings.flags = allowedBuildFlags(settings.flags);
  const std::vector<std::string> flags = absoluteFlags(in["input"]["flags"], ".");
  noteDropped(flags, allowedFlags(flags), workspace);
  noteDropped(settings.flags, workspace.settings.flags, workspace);
  const EarlierInputs earlier = readEarlierInputs(in, path, cancel);
  readHistories(in, earlier, workspace);
  for (const json& stored : in.value("vanished", json::array()))
    workspace.vanished.push_back(readVanished(stored, earlier));
  if (in.contains("draft"))
    workspace.draft = in["draft"].get<std::string>();
  if (in.contains("lesson"))
    workspace.lesson = in["lesson"].get<LessonProgress>();
  return workspace;
}

void checkVersion(const std::string& path, const json& in) {
  if (!in.contains("espalier") || !in["espalier"].is_number_integer())
    throw InputError(fmt::format(
        "{}: this is not a workspace; it has no whole number as its \"espalier\" version", path));
  if (in["espalier"] > workspaceFormat)
    throw InputError(fmt::format("{}: a newer Espalier wrote this workspace, in format {}; this "
                                 "one reads up to format {}. Update Espalier to open it",
                                 path, in["espalier"].dump(), workspaceFormat));
}

InputError syntaxError(const std::string& path, const std::string& text, std::size_t byte) {
  const auto line = 1 + std::ranges::count(text.substr(0, byte - 1), '\n');
  const char* cause =
      byte > text.size()
          ? "the workspace ends too early, so it was cut short; use another copy of it"
          : "this is not a workspace, or it is damaged here";
  return InputError(fmt::format("{}:{}: {}", path, line, cause));
}

} // namespace

bool isWorkspacePath(const std::string& path) {
  return QString::fromStdString(path).endsWith(".espalier", Qt::CaseInsensitive);
}

std::string workspaceText(const Workspace& workspace, const std::string& path) {
  const EarlierInputs earlier = earlierInputs(workspace);
  json out = {{"espalier", workspaceFormat},
              {"region", workspace.region},
              {"settings", workspace.settings},
              {"histories", historiesJson(workspace, earlier)}};
  writeInput(*workspace.input, path, out);
  for (const std::shared_ptr<const Input>& input : earlier)
    writeInput(*input, path, out["earlier"].emplace_back(json{{"espalier", workspaceFormat}}));
  for (const VanishedRegion& region : workspace.vanished)
    out["vanished"]
        .emplace_back(workJson(region.history, region.settings, earlier))
        .update({{"function", region.function},
                 {"last", versionJson(region.last, earlier)},
                 {"chosen", region.chosen}});
  if (workspace.draft)
    out["draft"] = *workspace.draft;
  if (!workspace.pending.steps.empty())
    out["pending"] = workspace.pending;
  if (workspace.lesson)
    out["lesson"] = *workspace.lesson;
  return dumpReadable(std::move(out));
}

void saveWorkspace(const Workspace& workspace, const std::string& path) {
  writeAtomically(path, workspaceText(workspace, path));
}

Workspace openWorkspace(const std::string& path, const Cancel& cancel) {
  const std::string text = readFile(path, mostWorkspaceMegabytes);
  const auto damaged = [&](const std::string& cause) {
    return InputError(fmt::format("{}: the workspace is damaged: {}", path, cause));
  };
  try {
    json in = parseReadable(text);
    checkVersion(path, in);
    migrateWorkspace(in);
    return readWorkspace(in, path, cancel);
  } catch (const json::parse_error& failure) {
    throw syntaxError(path, text, failure.byte);
  } catch (const json::exception& failure) {
    throw damaged(withoutJsonCode(failure.what()));
  } catch (const std::invalid_argument& failure) {
    throw damaged(failure.what());
  }
}

} // namespace espalier
