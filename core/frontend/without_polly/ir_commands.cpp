// In a build without Polly, these stand in for the reader of IR.

#include "core/frontend/ir/commands.h"
#include "core/model/error.h"
#include "core/model/tools.h"

#include <nlohmann/json.hpp>

namespace espalier::ir {
namespace {

[[noreturn]] void refuse(const nlohmann::json& request) {
  const std::string place = request.contains("path") ? request.value("path", "") + ": " : "";
  throw Error(place + "LLVM IR and Fortran are read with Polly, and this Espalier was built " +
              "without it; install the package " + llvmTool("libpolly") + "-dev, and build again");
}

} // namespace

nlohmann::json readIr(const nlohmann::json& request) {
  refuse(request);
}

nlohmann::json makeStrict(const nlohmann::json& request) {
  refuse(request);
}

nlohmann::json replaceRegion(const nlohmann::json& request) {
  refuse(request);
}

nlohmann::json writeJscop(const nlohmann::json& request) {
  refuse(request);
}

nlohmann::json scheduleWithPolly(const nlohmann::json& request) {
  refuse(request);
}

} // namespace espalier::ir
