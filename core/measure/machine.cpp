#include "core/measure/machine.h"

#include <QSysInfo>
#include <QThread>
#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <unistd.h>

namespace espalier {

std::string processorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (const size_t colon = line.find(": ");
        line.starts_with("model name") && colon != std::string::npos)
      return line.substr(colon + 2);
  return QSysInfo::currentCpuArchitecture().toStdString();
}

int coreCount() {
  int cores = QThread::idealThreadCount();
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  return std::max(cores, 1);
}

Hardware hostHardware() {
  Hardware host;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx"))
    host.vectorBytes = 32;
  if (__builtin_cpu_supports("avx512vl")) {
    host.vectorRegisters = 32;
    // Full width slows the clock of Intel's cores, so compilers stay at half of it there.
    host.vectorBytes = __builtin_cpu_is("intel") ? 32 : 64;
  }
#else
  host.vectorRegisters = 32;
#endif
  if (const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    host.firstCache = bytes;
  if (const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    host.secondCache = bytes;
  return host;
}

double usableMemory() {
  constexpr double share = 0.8;
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
    bytes = std::min(bytes, limit);
  return share * bytes;
}

std::string formatBytes(double bytes) {
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 999.5)
      return fmt::format("{:.3g} {}", bytes, unit);
  }
  return fmt::format("{:.3g} TB", bytes / 1000);
}

} // namespace espalier
