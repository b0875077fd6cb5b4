#include "app/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace espalier::app {
namespace {

using Json = nlohmann::ordered_json;

Json instanceJson(const Instance& instance) {
  return {{"statement", instance.statement},
          {"iteration", instance.iteration},
          {"line", instance.line}};
}

Json witnessJson(const Witness& witness) {
  Json params = Json::object();
  for (const auto& [name, value] : witness.params)
    params[name] = value;
  return {{"kind", toString(witness.kind)},
          {"array", witness.array},
          {"element", witness.element},
          {"params", params},
          {"source", instanceJson(witness.source)},
          {"sink", instanceJson(witness.sink)},
          {"cause", toString(witness.cause)}};
}

Json stepJson(const Taken& taken) {
  Json json = {{"step", taken.step},
               {"verdict", toString(taken.verdict.kind)},
               {"ms", std::round(taken.ms * 100) / 100}};
  if (!taken.verdict.reason.empty())
    json["reason"] = taken.verdict.reason;
  if (taken.verdict.witness) {
    json["witness"] = witnessJson(*taken.verdict.witness);
    json["legal_when"] = taken.verdict.legalWhen;
    json["only_rounding"] = !taken.verdict.reordered.empty();
    json["repairs"] = taken.repairs;
  }
  return json;
}

} // namespace

std::string codeOf(Session& session) {
  try {
    return session.engine().code(session.steps(), {}, session.workspace().settings).text();
  } catch (const TimedOut& late) {
    tell("No code was generated: {}\n", late.what());
    return {};
  }
}

Json reportJson(Session& session) {
  const FileDescription& file = session.engine().input().file;
  const ModelView model = session.engine().model(session.steps());
  Json json;
  for (const char* list : {"regions", "rejected", "statements", "arrays", "assumptions", "steps"})
    json[list] = Json::array();
  for (const RegionDescription& region : file.regions) {
    json["regions"].push_back({{"function", region.function},
                               {"line", region.lines.first},
                               {"last_line", region.lines.last},
                               {"loops", region.loops},
                               {"statements", region.statements.size()}});
    if (!region.note.empty())
      json["regions"].back()["note"] = region.note;
  }
  json["rejected"] = rejectedJson(file.rejected);
  for (const ModelView::StatementRow& statement : model.statements) {
    json["statements"].push_back(
        {{"name", statement.name}, {"iterators", statement.iterators}, {"text", statement.text}});
    if (!statement.reduction.empty())
      json["statements"].back()["reduction"] = statement.reduction;
  }
  for (const ModelView::ArrayRow& array : model.arrays)
    json["arrays"].push_back({{"name", array.name}, {"rank", array.rank}});
  json["assumptions"] = model.assumptions;
  for (const Taken& taken : session.taken())
    json["steps"].push_back(stepJson(taken));
  for (const PlannedStep& plan : session.plans())
    json["plans"].push_back({{"step", plan.step}, {"steps", plan.steps}, {"notes", plan.notes}});
  json["code"] = codeOf(session);
  return json;
}

std::string verdictText(const Taken& taken) {
  const Verdict& verdict = taken.verdict;
  std::string text = fmt::format("{} is {}{}{}.", taken.step, toString(verdict.kind),
                                 verdict.reason.empty() ? "" : ": ", verdict.reason);
  if (!verdict.witness)
    return text;
  const Witness& witness = *verdict.witness;
  std::vector<std::string> values;
  for (const auto& [name, value] : witness.params)
    values.push_back(fmt::format("{} = {}", name, value));
  std::vector<std::string> notes;
  if (!values.empty())
    notes.push_back(fmt::format("That is with {}.", fmt::join(values, ", ")));
  if (witness.source.line > 0)
    notes.push_back(
        witness.source.line == witness.sink.line
            ? fmt::format("See line {}.", witness.source.line)
            : fmt::format("See lines {} and {}.", witness.sink.line, witness.source.line));
  std::ranges::copy(remarksOn(verdict), std::back_inserter(notes));
  return text + (notes.empty() ? "" : fmt::format("\n{}", fmt::join(notes, " "))) +
         repairLines(taken.repairs);
}

void reportRefusals(const Session& session) {
  for (const Taken& taken : session.taken())
    if (taken.verdict.refused())
      tell("{}\n", verdictText(taken));
}

bool stopsAtRefusal(Session& session, bool json) {
  reportRefusals(session);
  if (session.refused() && json)
    printJson(reportJson(session));
  return session.refused();
}

} // namespace espalier::app
