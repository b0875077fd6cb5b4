#include "core/frontend/commands.h"

#include "core/frontend/c/command_line.h"
#include "core/frontend/c/loop_list.h"
#include "core/frontend/c/pragmas.h"
#include "core/frontend/c/reader.h"
#include "core/frontend/ir/commands.h"
#include "core/model/description_json.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

#include <map>

namespace espalier {

using nlohmann::json;

namespace {

/// From "path", "text", "flags", "cxx", "line", and "file" with the stored headers.
c::SourceFile sourceOf(const json& request) {
  return {request.at("path"),  request.at("text"),
          request.at("flags"), request.at("file").get<FileDescription>().headers,
          request.at("cxx"),   request.at("line")};
}

json readC(const json& request) {
  return {{"file", c::readC(sourceOf(request))}};
}

/// Gives "file" with the pragmas alone, for the source of IR.
json readPragmas(const json& request) {
  return {{"file", FileDescription{.pragmas = c::loopPragmas(c::readPragmas(sourceOf(request)))}}};
}

json listLoops(const json& request) {
  json loops = json::array();
  for (const auto& [file, function, lines] : c::listLoops(sourceOf(request)))
    loops.push_back(
        {{"file", file}, {"function", function}, {"first", lines.first}, {"last", lines.last}});
  return {{"loops", loops}};
}

/// Gives the "module", and "file" with the headers.
json compileToIr(const json& request) {
  const c::CompiledIr compiled = c::compileToIr(sourceOf(request));
  return {{"module", compiled.module}, {"file", FileDescription{.headers = compiled.headers}}};
}

json spansJson(const std::vector<Span>& spans) {
  json list = json::array();
  for (const Span& span : spans)
    list.push_back({span.begin, span.end});
  return list;
}

/// Also takes the "lines" of the regions, and what to "keep". Gives the unneeded spans of the
/// "source" and "inHeaders", the unneeded "flags", and "file" with the headers.
json findUnneeded(const json& request) {
  static const std::map<std::string, c::Keep> choices = {
      {"callers", c::Keep::Callers}, {"users", c::Keep::Users}, {"file", c::Keep::WholeFile}};
  const c::Unneeded unneeded =
      c::findUnneeded(sourceOf(request), request.at("lines"), choices.at(request.at("keep")));
  json inHeaders = json::array();
  for (const std::vector<Span>& spans : unneeded.inHeaders)
    inHeaders.push_back(spansJson(spans));
  return {{"source", spansJson(unneeded.source)},
          {"inHeaders", inHeaders},
          {"flags", unneeded.flags},
          {"file", FileDescription{.headers = unneeded.headers}}};
}

/// Takes "folder", "cxx", and "words" as a list or as a line for the shell. Gives a CommandLine.
json readCommandLine(const json& request) {
  const json& words = request.at("words");
  const c::CommandLine line = c::readCommandLine(
      words.is_string() ? c::splitCommand(words) : words.get<std::vector<std::string>>(),
      request.at("folder"), request.at("cxx"));
  return {
      {"options", line.options}, {"foreign", line.foreign}, {"responseFiles", line.responseFiles}};
}

} // namespace

json runCommand(const json& request) {
  static const std::map<std::string, json (*)(const json&)> commands = {
      {"readC", readC},
      {"readPragmas", readPragmas},
      {"listLoops", listLoops},
      {"compileToIr", compileToIr},
      {"findUnneeded", findUnneeded},
      {"readCommandLine", readCommandLine},
      {"readIr", ir::readIr},
      {"makeStrict", ir::makeStrict},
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
