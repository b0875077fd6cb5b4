#include "core/explain/cycle_estimate.h"

#include "core/model/error.h"
#include "core/model/tools.h"
#include "core/target/compiler.h"

#include <QRegularExpression>
#include <fmt/format.h>

namespace espalier {
namespace {

/// The one that comes with Espalier's clang, or else any.
std::string findMca(const Executor& executor) {
  const std::string plain = "llvm-mca";
  for (const std::string& name : {llvmTool(plain), plain})
    if (std::string path = executor.findProgram(name); !path.empty())
      return path;
  throw RunError("llvm-mca is not installed on the machine that runs the code");
}

} // namespace

CycleEstimate estimateCycles(const Executor& executor, const MachineCode& code, int loop,
                             const Cancel& cancel) {
  std::string body = "top:\n";
  int count = 0;
  for (const Instruction& one : code.instructions)
    if (one.loop == loop && one.text.find("nop") == std::string::npos) {
      const std::size_t address = one.text.find_last_of(" ,") + 1;
      body += (one.target ? one.text.substr(0, address) + "top" : one.text) + '\n';
      ++count;
    }
  // Enough to fill the pipeline many times over, and few enough to be quick.
  const int iterations = std::clamp(10000 / std::max(count, 1), 20, 400);
  const std::string program = findMca(executor);
  const ScratchFolder folder(executor);
  executor.put(folder.path(), {{"loop.s", body}});
  const QString report = QString::fromStdString(
      outputOf(executor, program,
               {"-mcpu=native", "-all-views=false", "-summary-view",
                fmt::format("-iterations={}", iterations), folder.path() + "/loop.s"},
               cancel));
  const auto number = [&](const QString& label) {
    return QRegularExpression(label + R"(: +([\d.]+))").match(report).captured(1).toDouble();
  };
  return {number("Total Cycles") / iterations, number("Block RThroughput")};
}

} // namespace espalier
