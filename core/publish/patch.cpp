#include "core/publish/patch.h"

#include "core/model/error.h"
#include "core/print/text.h"
#include "core/target/executor.h"

#include <filesystem>

namespace espalier {
namespace {

/// `patch` reads a name up to the first space, unless it is quoted as in C.
std::string label(const std::string& path) {
  const bool plain = std::ranges::all_of(
      path, [](unsigned char letter) { return letter > ' ' && letter != '"' && letter != '\\'; });
  return plain ? path : stringLiteral(path);
}

} // namespace

std::string unifiedDiff(const std::string& path, const std::string& before,
                        const std::string& after) {
  const Executor& executor = *localExecutor();
  const std::string program = executor.findProgram("diff");
  if (program.empty())
    throw Error("cannot write a patch without diff; install the package diffutils");
  const ScratchFolder folder(executor);
  executor.put(folder.path(), {{"before", before}, {"after", after}});
  const std::optional<Ending> ending = executor
                                           .spawn({program,
                                                   {"-au", "--label", label("a/" + path), "--label",
                                                    label("b/" + path), "before", "after"},
                                                   folder.path(),
                                                   {{"LC_ALL", "C"}}})
                                           ->wait(std::chrono::minutes(5));
  if (!ending || ending->signal != 0 || ending->status > 1)
    throw Error("cannot write a patch: diff failed. " + (ending ? ending->errors : ""));
  return ending->output;
}

std::string pathInPatch(const std::string& path) {
  // `patch` follows no link to a file.
  std::error_code failure;
  const std::filesystem::path relative = std::filesystem::relative(path, failure);
  return relative.empty() || *relative.begin() == ".." ? std::filesystem::path(path).filename()
                                                       : relative;
}

} // namespace espalier
