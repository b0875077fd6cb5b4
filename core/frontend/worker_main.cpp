// espalier-worker answers one request: a JSON object on standard input, whose "command" names the
// work, and a JSON object on standard output. A failure is a reply with "error", the message, and
// "file", a FileDescription that holds the places to mark.

#include "core/frontend/commands.h"
#include "core/model/description_json.h"
#include "core/model/error.h"
#include "core/model/json_bytes.h"

#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <iostream>
#include <sstream>
#include <sys/prctl.h>
#include <unistd.h>

namespace {

using nlohmann::json;

/// clang and isl recurse as deeply as the input nests.
constexpr unsigned stackBytes = 1U << 30;

json answer(const std::string& request) {
  try {
    return espalier::runCommand(espalier::parseBytes(request));
  } catch (const espalier::InputError& error) {
    return {{"error", error.what()},
            {"file", espalier::FileDescription{.diagnostics = error.diagnostics()}}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

} // namespace

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Whatever LLVM prints must stay out of the reply.
  llvm::raw_fd_ostream reply(dup(STDOUT_FILENO), true);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  std::ios::sync_with_stdio(false);
  std::ostringstream request;
  request << std::cin.rdbuf();
  llvm::thread(std::optional(stackBytes), [&] {
    reply << espalier::dumpBytes(answer(request.str()));
  }).join();
}
