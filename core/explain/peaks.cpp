#include "core/explain/peaks.h"

#include "core/measure/build_cache.h"
#include "core/measure/machine_code.h"
#include "core/model/error.h"
#include "core/target/cache.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

namespace espalier {
namespace {

const std::vector<StoredFile>& peaksProgram() {
  static const std::vector<StoredFile> files = {
#include "explain_runtime.inc"
  };
  return files;
}

/// For each level, data that lie well within it and well beyond the one before, for one thread.
std::vector<std::string> sizesWithin(const MemoryLevels& levels, int threads, double memory) {
  constexpr double leastBeyondCaches = 128 << 20;
  constexpr double mostBeyondCaches = 1 << 30;
  std::vector<std::string> sizes;
  double nearer = 0;
  for (const MemoryLevel& level : levels) {
    double bytes = level.shared ? std::max(level.bytes / 4 / threads, 2 * nearer) : level.bytes / 2;
    if (std::isinf(level.bytes))
      bytes = std::min(std::clamp(4 * nearer, leastBeyondCaches, mostBeyondCaches), memory / 8) /
              threads;
    sizes.push_back(fmt::format("{:.0f}", bytes));
    nearer = level.bytes;
  }
  return sizes;
}

} // namespace

MemoryLevels memoryLevelsOf(const Executor& executor, const Target& target) {
  MemoryLevels levels = {{"L1", static_cast<double>(target.firstCache)},
                         {"L2", static_cast<double>(target.secondCache)}};
  // The kernel writes it as "32768K".
  const std::string third =
      executor.get("/sys/devices/system/cpu/cpu0/cache/index3/size").value_or("");
  if (const double bytes = 1024 * std::strtod(third.c_str(), nullptr); bytes > levels.back().bytes)
    levels.push_back({"L3", bytes, true});
  levels.push_back({"memory", HUGE_VAL, true});
  return levels;
}

std::size_t levelHolding(const MemoryLevels& levels, double bytes) {
  return std::ranges::lower_bound(levels, bytes, {}, &MemoryLevel::bytes) - levels.begin();
}

Peaks peaksOf(const Executor& executor, const Target& target, int threads, bool beaten,
              const Cancel& cancel) {
  const Machine machine = executor.probe();
  const MemoryLevels levels = memoryLevelsOf(executor, target);
  threads = std::min(threads, machine.cores);
  std::vector<std::string> arguments = sizesWithin(levels, threads, machine.memory);
  arguments.insert(arguments.begin(), std::to_string(threads));

  std::vector<std::string> identity = {peaksProgram().front().text, machine.host, machine.processor,
                                       machine.features};
  identity.insert(identity.end(), arguments.begin(), arguments.end());
  const std::string key = digest(identity);
  std::vector<std::string> outputs = recall(executor, key).value_or(std::vector<std::string>());
  if (outputs.size() < (beaten ? 2U : 1U)) {
    const BuildJob job{"the program that measures the machine's peaks",
                       target.program,
                       {"-O2", "-march=native", "-ffp-contract=fast", "-pthread", "-w", "peaks.c"},
                       peaksProgram(),
                       true};
    outputs.push_back(
        outputOf(executor, buildAll(executor, {job}, cancel).front().path, arguments, cancel));
    remember(executor, key, outputs);
  }

  Peaks peaks{.gbs = std::vector<double>(levels.size())};
  for (const std::string& output : outputs) {
    std::istringstream numbers(output);
    const auto raise = [&](double& best) {
      double next = 0;
      if (!(numbers >> next))
        throw RunError("the machine's peaks could not be measured");
      best = std::max(best, next);
    };
    for (double* peak : {&peaks.gigahertz, &peaks.floatGflops, &peaks.doubleGflops})
      raise(*peak);
    std::ranges::for_each(peaks.gbs, raise);
  }
  return peaks;
}

} // namespace espalier
