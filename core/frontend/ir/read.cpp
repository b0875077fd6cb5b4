#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/parsing.h"
#include "core/frontend/ir/search.h"
#include "core/model/description_json.h"
#include "core/model/json_bytes.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace espalier::ir {
namespace {

using nlohmann::json;

constexpr unsigned secondsPerFunction = 20;

[[noreturn]] void answerInChild(int output, const std::function<std::string()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  const rlimit time{secondsPerFunction, secondsPerFunction + 1};
  setrlimit(RLIMIT_CPU, &time);
  try {
    raw_fd_ostream(output, true) << work();
  } catch (const std::exception& failure) {
    errs() << failure.what() << "\n";
    _exit(1);
  }
  _exit(0);
}

/// Does the work in a process of its own, since Polly aborts on some input and may take any time.
/// Throws Unsupported if it does.
std::string isolated(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0)
    answerInChild(ends[1], work);
  close(ends[1]);
  SmallString<0> answer;
  consumeError(sys::fs::readNativeFileToEOF(ends[0], answer));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
    return std::string(answer);
  const bool late = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
  throw Unsupported(
      late ? fmt::format("the analysis of its function took more than {} s", secondsPerFunction)
           : "the analysis of its function crashed",
      "move the loop into a function of its own", "limit");
}

void addFunction(Function& function, const Places& places, int line, FileDescription& file) {
  try {
    const FileDescription part = parseBytes(isolated([&] {
      const FunctionReading reading = readFunction(function, places, line);
      FileDescription found{.rejected = reading.rejected};
      for (const FoundRegion& region : reading.regions)
        found.regions.push_back(region.description);
      return dumpBytes(found);
    }));
    append_range(file.regions, part.regions);
    append_range(file.rejected, part.rejected);
  } catch (const Unsupported& why) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder())
      if (const Lines lines = places.of(*loop);
          line == 0 || (lines.first <= line && line <= lines.last))
        file.rejected.push_back(
            {functionName(function), lines.first, why.what(), why.advice, why.cause});
  }
}

} // namespace

json readIr(const json& request) {
  const std::string path = request.at("path");
  const std::string text = moduleText(path, request.at("text"));
  LLVMContext context;
  AsmParserContext parsed;
  const std::unique_ptr<Module> module = parseModule(context, path, text, &parsed);
  const bool compiled = request.contains("origin");
  const std::optional<Origin> origin =
      compiled ? Origin{{path, request["origin"].at("text")}, request["origin"].at("name")}
               : findOrigin(*module, path);
  const Places places = origin ? Places(*origin) : Places(*module, parsed);

  FileDescription file;
  const int line = request.at("line");
  for (Function* function : functionsWithLoops(*module, places, line))
    addFunction(*function, places, line, file);
  // Advice is worded to fit into a region's note too; here it stands as a sentence.
  for (RejectedLoop& loop : file.rejected)
    if (!loop.advice.empty())
      loop.advice = toUpper(loop.advice.front()) + loop.advice.substr(1) + ".";
  json reply = {{"file", file}, {"module", text}};
  if (origin && !compiled)
    reply["origin"] = {{"path", origin->file.path}, {"text", origin->file.text}};
  return reply;
}

} // namespace espalier::ir
