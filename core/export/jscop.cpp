#include "core/export/jscop.h"

#include "core/export/ir_region.h"
#include "core/load/worker.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/model/tools.h"
#include "core/print/text.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace espalier {
namespace {

/// What the tree holds beyond an order, if anything.
std::optional<std::string> extraIn(const Tree& tree) {
  for (const LoopRef& place : allLoops(tree)) {
    const Loop& loop = loopAt(tree, place);
    if (loop.parallel || loop.vector)
      return loop.parallel ? "parallel loops" : "vector loops";
    if (loop.type != LoopType::Default || tree.at(place.band).as<Band>()->isolated)
      return "options for generating loops";
  }
  return {};
}

/// For each statement, { Statement[] -> [time] }, all of one length.
std::vector<std::string> timesOf(const State& state) {
  const isl::union_map all = lower(state.tree).get_map();
  std::vector<std::string> times;
  for (const Statement& statement : state.program->statements)
    times.push_back(toText(all.intersect_domain(statement.domain).as_map()));
  return times;
}

/// Safe in a shell without quotes.
std::string plainStem(const std::string& path) {
  static const QRegularExpression other("^-|[^A-Za-z0-9_-]");
  return QFileInfo(QString::fromStdString(path))
      .completeBaseName()
      .replace(other, "_")
      .toStdString();
}

std::string commandFor(const nlohmann::json& reply, const std::string& stem, bool forced) {
  std::vector<std::string> options = reply.at("options");
  // Polly takes a regular expression here, and would look for a file for every other function.
  static const QRegularExpression other("[^A-Za-z0-9_]");
  const QString pattern = QString::fromStdString(reply.at("function")).replace(other, ".");
  options.push_back(fmt::format("'-polly-only-func=^{}$'", pattern.toStdString()));
  if (forced)
    options.emplace_back("-disable-polly-legality");
  return fmt::format("{2} '-passes=polly-custom<prepare;import-jscop;codegen>' {0} "
                     "-polly-import-jscop-dir=. -S {1}.polly.ll -o {1}.transformed.ll\n",
                     fmt::join(options, " "), stem, llvmTool("opt"));
}

} // namespace

void requireReordering(const State& before, const std::string& step, const State& after) {
  const std::optional<std::string> extra = before.program != after.program
                                               ? "a change to statements, storage or assumptions"
                                               : extraIn(after.tree);
  if (extra)
    throw Error(fmt::format("cannot export as jscop after '{}': the format holds an order, and not "
                            "{}. Try: --format llvm",
                            step, *extra));
}

JscopFiles exportJscop(const Input& input, const RegionDescription& description, const State& state,
                       const std::string& warning, const Cancel& cancel) {
  nlohmann::json request = irRegionRequest("writeJscop", input, description, "jscop", cancel);
  request["times"] = timesOf(state);
  request["forced"] = !warning.empty();
  const nlohmann::json reply = askWorker(request, input.path, cancel);

  // JSON has no comments, and the importer passes over keys that it does not know.
  nlohmann::ordered_json file;
  if (!warning.empty())
    file["warning"] = warning;
  if (reply.at("normalized"))
    file["note"] =
        "This fits the IR as Espalier prepared it. Export into a folder to get that too.";
  for (const char* key : {"name", "context", "statements"})
    file[key] = reply.at("jscop").at(key);
  const std::string name = reply.at("name");
  if (name.find('/') != std::string::npos)
    throw Error("cannot export as jscop: Polly's name for the file has a slash in it: " + name);
  const std::string stem = plainStem(input.path);
  return {{name, file.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'},
          {stem + ".polly.ll", reply.at("module")},
          {stem + ".opt.sh", commandFor(reply, stem, !warning.empty())}};
}

} // namespace espalier
