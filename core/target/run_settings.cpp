#include "core/target/run_settings.h"

#include "core/target/executor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {

std::shared_ptr<const Executor> executorFor(const RunSettings& settings) {
  return settings.machines.empty() ? localExecutor() : settings.machines.front();
}

std::string toString(Compiler compiler) {
  return compiler == Compiler::Clang ? "clang" : "gcc";
}

std::string toString(const Sizes& sizes) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : sizes)
    parts.push_back(fmt::format("{} = {}", name, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace espalier
