#include "core/workspace/stored_history.h"

#include "core/model/json_fields.h"
#include "core/workspace/stored_explanation.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {

// The names of these fields are keys of the format.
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
ESPALIER_JSON_FIELDS(Verdict, kind, witness, reason, legalWhen, condition, reordered)
ESPALIER_JSON_FIELDS(Timing, median, low, high, runs, gflops)
ESPALIER_JSON_FIELDS(Remark, loop, line, vectorised, text)
ESPALIER_JSON_FIELDS(Measurement, verified, verification, notes, sizes, threads, machine, original,
                     transformed, speedup, speedupLow, speedupHigh, remarks, explanation)
ESPALIER_JSON_FIELDS(HistoryState, parent, step, verdict, forced, measurements, redo)
ESPALIER_JSON_FIELDS(PastState, step, measurements)

using nlohmann::json;

json placeJson(const RegionVersion& version) {
  json place = {{"region", version.region}};
  if (version.input && !version.input->file.regions.empty()) {
    place["function"] = version.description().function;
    place["line"] = version.description().lines.first;
  }
  return place;
}

std::optional<int> findPlace(const json& place, const Input& input) {
  const std::vector<RegionDescription>& regions = input.file.regions;
  const int position = place.at("region");
  if (!place.contains("function")) {
    if (position < 0 || (position > 0 && position >= std::ssize(regions)))
      throw std::invalid_argument(fmt::format("there is no region {}", position));
    return regions.empty() ? std::nullopt : std::optional(position);
  }
  const std::string function = place["function"];
  const int line = place.at("line");
  std::optional<int> best;
  std::array<bool, 3> bestFit{};
  for (int index = 0; index < std::ssize(regions); ++index) {
    const Lines& lines = regions[index].lines;
    const std::array fit = {lines.first == line, lines.first <= line && line <= lines.last,
                            index == position};
    if (regions[index].function == function && fit > bestFit) {
      best = index;
      bestFit = fit;
    }
  }
  return best;
}

json versionJson(const RegionVersion& version, const EarlierInputs& inputs) {
  if (!version.input)
    return nullptr;
  json out = placeJson(version);
  out["earlier"] = std::ranges::find(inputs, version.input) - inputs.begin();
  return out;
}

RegionVersion readVersion(const json& in, const EarlierInputs& inputs) {
  if (in.is_null())
    return {};
  const int number = in.at("earlier");
  if (number < 0 || number >= std::ssize(inputs))
    throw std::invalid_argument(fmt::format("there is no earlier source {}", number));
  const std::optional<int> region = inputs[number] ? findPlace(in, *inputs[number]) : std::nullopt;
  return region ? RegionVersion{inputs[number], *region} : RegionVersion();
}

json historyJson(const History& history, const EarlierInputs& inputs) {
  json out = {{"current", history.current()}, {"states", json::array()}};
  if (history.interrupted())
    out["interrupted"] = *history.interrupted();
  for (const HistoryState& state : history.states()) {
    json& stored = out["states"].emplace_back(state);
    if (state.stale())
      stored["stale"] = state.whyStale;
    if (state.plan)
      stored["plan"] = *state.plan;
    for (const PastState& then : state.past)
      stored["past"].emplace_back(then)["version"] = versionJson(then.version, inputs);
  }
  return out;
}

History readHistory(const json& in, const EarlierInputs& inputs) {
  std::vector<HistoryState> states;
  for (const json& stored : in.at("states")) {
    HistoryState& state = states.emplace_back(stored.get<HistoryState>());
    state.whyStale = stored.value("stale", "");
    state.plan = stored.value("plan", json()).get<std::optional<NamedPlan>>();
    for (const json& then : stored.value("past", json::array()))
      state.past.emplace_back(then.get<PastState>()).version =
          readVersion(then.at("version"), inputs);
  }
  return {std::move(states), in.at("current"),
          in.value("interrupted", json()).get<std::optional<int>>()};
}

} // namespace espalier
