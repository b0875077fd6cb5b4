#include "app/report.h"
#include "core/model/words.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

std::string badges(const TreeRow& row) {
  std::vector<std::string> all;
  for (const std::string& mark : row.marks)
    all.push_back("marked " + mark);
  if (row.canBeParallel && std::ranges::count(row.marks, "parallel") == 0)
    all.emplace_back("can be parallel");
  if (row.tileable > 0)
    all.push_back(fmt::format("{} loops tileable", row.tileable));
  if (!row.reduction.empty())
    all.push_back("reduction: " + row.reduction);
  return all.empty() ? "" : fmt::format("  [{}]", fmt::join(all, ", "));
}

/// Pairs of a row's path and its indented text.
using Rows = std::vector<std::pair<std::string, std::string>>;

void listRows(const TreeRow& row, std::size_t depth, Rows& rows) {
  rows.emplace_back(row.path, std::string(2 * depth, ' ') + row.text + badges(row));
  if (row.nodeType == "band")
    for (const auto& [key, value] : row.fields)
      rows.emplace_back("", fmt::format("{:{}}{}: {}", "", 2 * depth + 2, key, value));
  for (const TreeRow& child : row.children)
    listRows(child, depth + 1, rows);
}

void printTree(const TreeView& tree, bool raw) {
  Rows rows;
  for (const TreeRow& row : raw ? std::vector{tree.raw} : tree.loops)
    listRows(row, 0, rows);
  std::size_t width = 0;
  for (const auto& [path, text] : rows)
    width = std::max(width, path.size());
  for (const auto& [path, text] : rows)
    fmt::print("{:<{}}  {}\n", path, width, text);
}

using Json = nlohmann::ordered_json;

Json loopJson(const TreeRow& row) {
  return {{"loop", row.target},
          {"name", row.name},
          {"role", row.role},
          {"text", row.text},
          {"line", row.lines.first},
          {"marks", row.marks},
          {"can_be_parallel", row.canBeParallel},
          {"schedule", row.detail}};
}

/// One of isl's nodes, with those below it.
Json treeJson(const TreeRow& node) {
  Json json = {{"type", node.nodeType}, {"path", node.path}, {"statements", node.statements}};
  if (!node.detail.empty())
    json["isl"] = node.detail;
  for (const auto& [key, value] : node.fields)
    if (key == "permutable")
      json[key] = value == "1";
    else if (key == "coincident")
      json[key] = Json::parse(value).get<std::vector<int>>();
    else
      json[key] = value;
  Json children = Json::array();
  for (const TreeRow& child : node.children)
    if (child.kind == TreeRow::Kind::Loop)
      json["loops"].push_back(loopJson(child));
    else if (!child.nodeType.empty())
      children.push_back(treeJson(child));
  json["children"] = std::move(children);
  return json;
}

void printRegion(Session& session) {
  const Input& input = session.engine().input();
  const RegionDescription& region = session.engine().region();
  fmt::print("{}{}: {}, {}\n", region.function.empty() ? input.path : region.function,
             region.lines.first > 0 ? fmt::format(", line {}", region.lines.first) : "",
             counted(region.loops, "loop"), counted(region.statements.size(), "statement"));
  if (!region.note.empty())
    fmt::print("Note: {}\n", region.note);
  for (const std::string& assumption : session.engine().model(session.steps()).assumptions)
    fmt::print("Assumed: {}\n", assumption);
  for (const RegionDescription& other : input.file.regions)
    if (&other != &region)
      fmt::print("Another region: {}, line {}, {}\n", other.function, other.lines.first,
                 counted(other.loops, "loop"));
  for (const RejectedLoop& loop : input.file.rejected)
    fmt::print("Left out: {}, line {}: {}.{}{}\n", loop.function, loop.line, loop.reason,
               loop.advice.empty() ? "" : " ", loop.advice);
}

/// The verdicts, and before those of each automatic step its notes.
void printSteps(const Session& session) {
  const std::vector<Taken>& taken = session.taken();
  for (std::size_t position = 0; position <= taken.size(); ++position) {
    for (const PlannedStep& plan : session.plans())
      if (plan.first == position)
        for (const std::string& note : plan.notes)
          fmt::print("{}: {}\n", plan.step, note);
    if (position < taken.size())
      fmt::print("{}\n", verdictText(taken[position]));
  }
  if (!taken.empty() || !session.plans().empty())
    fmt::print("\n");
}

std::vector<Suggestion> suggestionsFor(Session& session, const std::string& loop) {
  try {
    return session.engine().suggestions(session.steps(), loop,
                                        targetFor(session.workspace().settings));
  } catch (const NotApplicable& refusal) {
    throw Error(fmt::format("{}: --suggest: {}.", session.engine().input().path, refusal.what()));
  }
}

void printSuggestions(const std::string& loop, const std::vector<Suggestion>& suggestions) {
  fmt::print("{} for {}{}\n", suggestions.empty() ? "No suggestions" : "Suggestions", loop,
             suggestions.empty() ? "." : ", the best first:");
  for (const Suggestion& suggestion : suggestions)
    fmt::print("  {}: {}\n", suggestion.reason, fmt::join(suggestion.steps, "; "));
  fmt::print("\n");
}

/// `loop` is that of --suggest, or empty.
int show(const Options& options, bool raw, const std::string& loop) {
  Session session(options);
  const bool suggests = !loop.empty() && !session.refused();
  const auto suggestions = suggests ? suggestionsFor(session, loop) : std::vector<Suggestion>{};
  if (options.json) {
    nlohmann::ordered_json json = reportJson(session);
    json["tree"] = treeJson(session.engine().tree(session.steps()).raw);
    if (suggests)
      json["suggestions"] = nlohmann::ordered_json::array();
    for (const Suggestion& suggestion : suggestions)
      json["suggestions"].push_back({{"steps", suggestion.steps}, {"reason", suggestion.reason}});
    printJson(json);
    reportRefusals(session);
    return session.refused() ? Refused : Done;
  }
  printRegion(session);
  fmt::print("\n");
  printTree(session.engine().tree(session.steps()), raw);
  fmt::print("\n");
  printSteps(session);
  if (suggests)
    printSuggestions(loop, suggestions);
  if (!session.refused())
    fmt::print("{}", codeOf(session));
  else
    tell("Stopped at \"{}\", which is {}; --force goes on past it.\n", session.taken().back().step,
         toString(session.taken().back().verdict.kind));
  return session.refused() ? Refused : Done;
}

} // namespace

Action addShow(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "show", "Print the tree, the verdict of each step, and the generated code");
  addOptions(*command, options);
  command->get_option("FILE")->required();
  const CLI::Option* raw =
      command->add_flag("--raw")->description("Print isl's nodes rather than loops and statements");
  const CLI::Option* suggest = command->add_option("--suggest")
                                   ->description("List steps that should make this loop faster")
                                   ->type_name("LOOP");
  return [&options, raw, suggest] {
    return show(options, raw->count() > 0, suggest->as<std::string>());
  };
}

} // namespace espalier::app
