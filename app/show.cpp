#include "app/report.h"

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

void printRegion(Session& session) {
  const Input& input = session.engine().input();
  const RegionDescription& region = session.engine().region();
  const auto counted = [](std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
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

int show(const Options& options, bool raw) {
  Session session(options);
  if (options.json) {
    printJson(reportJson(session));
    reportRefusals(session);
    return session.refused() ? Refused : Done;
  }
  printRegion(session);
  fmt::print("\n");
  printTree(session.engine().tree(session.steps()), raw);
  fmt::print("\n");
  for (const Taken& taken : session.taken())
    fmt::print("{}\n{}", verdictText(taken), &taken == &session.taken().back() ? "\n" : "");
  if (!session.refused())
    fmt::print("{}", codeOf(session));
  else
    fmt::print(stderr, "Stopped at \"{}\", which is {}; --force goes on past it.\n",
               session.taken().back().step, toString(session.taken().back().verdict.kind));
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
  return [&options, raw] { return show(options, raw->count() > 0); };
}

} // namespace espalier::app
