// The .espalier format. Every later release must open what an earlier one wrote: keys may be added,
// but none renamed, and the names of the fields below are its keys.

#include "core/workspace/workspace.h"

#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/model/json_fields.h"
#include "core/workspace/readable_json.h"
#include "core/workspace/stored_input.h"

#include <QString>
#include <fmt/format.h>

#include <algorithm>

namespace espalier {

NLOHMANN_JSON_SERIALIZE_ENUM(Compiler, {{Compiler::Clang, "clang"}, {Compiler::Gcc, "gcc"}})
NLOHMANN_JSON_SERIALIZE_ENUM(DependenceKind, {{DependenceKind::Flow, "flow"},
                                              {DependenceKind::Anti, "anti"},
                                              {DependenceKind::Output, "output"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Verdict::Kind, {{Verdict::Kind::Unknown, "unknown"},
                                             {Verdict::Kind::Legal, "legal"},
                                             {Verdict::Kind::Illegal, "illegal"},
                                             {Verdict::Kind::Unchecked, "unchecked"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Witness::Cause, {{Witness::Cause::Reversed, "reversed"},
                                              {Witness::Cause::Unordered, "unordered"},
                                              {Witness::Cause::Overlap, "overlap"},
                                              {Witness::Cause::Lost, "lost"},
                                              {Witness::Cause::Duplicated, "duplicated"}})
ESPALIER_JSON_FIELDS(Instance, statement, iterators, iteration, line)
ESPALIER_JSON_FIELDS(Witness, cause, kind, array, element, params, source, sink, loop)
ESPALIER_JSON_FIELDS(Verdict, kind, witness, reason, legalWhen)
ESPALIER_JSON_FIELDS(RunSettings, sizes, contents, compiler, flags, threads, seconds)
ESPALIER_JSON_FIELDS(Timing, median, low, high, runs, gflops)
ESPALIER_JSON_FIELDS(Remark, loop, line, vectorised, text)
ESPALIER_JSON_FIELDS(Measurement, verified, verification, notes, sizes, threads, machine, original,
                     transformed, speedup, speedupLow, speedupHigh, remarks)
ESPALIER_JSON_FIELDS(HistoryState, parent, step, verdict, measurements, redo)

namespace {

using nlohmann::json;

constexpr int formatVersion = 1;

json historyJson(int region, const History& history) {
  json states = json::array();
  for (int state = 0; state < history.size(); ++state)
    states.push_back(history.at(state));
  return {{"region", region}, {"current", history.current()}, {"states", states}};
}

History readHistory(const json& in) {
  const auto states = in.at("states").get<std::vector<HistoryState>>();
  History history;
  for (int number = 0; const HistoryState& state : states) {
    if (number > 0) {
      if (state.parent < 0 || state.parent >= number)
        throw std::invalid_argument(fmt::format("state {} does not follow an earlier one", number));
      history.goTo(state.parent);
      if (history.add(state.step, state.verdict.value_or(Verdict{Verdict::Kind::Unknown})) !=
          number)
        throw std::invalid_argument(fmt::format("state {} repeats an earlier one", number));
    }
    for (const Measurement& measurement : state.measurements)
      history.addMeasurement(number, measurement);
    ++number;
  }
  // From the leaves up, since going to a state points the redo of all above it there.
  for (int number = static_cast<int>(states.size()); number-- > 0;)
    if (std::ranges::count(history.at(number).children, states[number].redo) > 0)
      history.goTo(states[number].redo);
  const int current = in.at("current");
  if (current < 0 || current >= history.size())
    throw std::invalid_argument(fmt::format("there is no state {}", current));
  history.goTo(current);
  return history;
}

int regionIn(const json& in, const Input& input) {
  const int region = in.at("region");
  if (region < 0 || (region > 0 && region >= std::ssize(input.file.regions)))
    throw std::invalid_argument(fmt::format("there is no region {}", region));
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
  workspace.region = regionIn(in, *workspace.input);
  const RunSettings settings = in.value("settings", RunSettings());
  workspace.settings = settings;
  workspace.settings.flags = allowedBuildFlags(settings.flags);
  noteDropped(in["input"]["flags"], workspace.input->flags, workspace);
  noteDropped(settings.flags, workspace.settings.flags, workspace);
  for (const json& history : in.value("histories", json::array()))
    workspace.histories[regionIn(history, *workspace.input)] = readHistory(history);
  return workspace;
}

void checkVersion(const std::string& path, const json& in) {
  if (!in.contains("espalier") || !in["espalier"].is_number_integer())
    throw InputError(
        fmt::format("{}: this is not a workspace; it has no \"espalier\" version", path));
  if (in["espalier"] > formatVersion)
    throw InputError(fmt::format("{}: a newer Espalier wrote this workspace, in format {}; this "
                                 "one reads up to format {}. Update Espalier to open it",
                                 path, in["espalier"].dump(), formatVersion));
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
  json out = {{"espalier", formatVersion},
              {"region", workspace.region},
              {"settings", workspace.settings},
              {"histories", json::array()}};
  for (const auto& [region, history] : workspace.histories)
    out["histories"].push_back(historyJson(region, history));
  writeInput(*workspace.input, path, out);
  return dumpReadable(std::move(out));
}

void saveWorkspace(const Workspace& workspace, const std::string& path) {
  writeAtomically(path, workspaceText(workspace, path));
}

Workspace openWorkspace(const std::string& path, const Cancel& cancel) {
  constexpr long mostMegabytes = 1024;
  const std::string text = readFile(path, mostMegabytes);
  const auto damaged = [&](const char* cause) {
    return InputError(fmt::format("{}: the workspace is damaged: {}", path, cause));
  };
  try {
    const json in = parseReadable(text);
    checkVersion(path, in);
    return readWorkspace(in, path, cancel);
  } catch (const json::parse_error& failure) {
    throw syntaxError(path, text, failure.byte);
  } catch (const json::exception& failure) {
    throw damaged(failure.what());
  } catch (const std::invalid_argument& failure) {
    throw damaged(failure.what());
  }
}

} // namespace espalier
