#include "core/target/system_files.h"

#include "core/target/cgroup.h"

#include <cmath>
#include <sstream>

namespace espalier {

Machine withSystemFiles(Machine machine,
                        const std::function<std::string(const std::string& path)>& read) {
  std::istringstream file(read("/proc/cpuinfo"));
  // An empty line ends the first processor's entry.
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos)
      continue;
    if (line.starts_with("model name"))
      machine.processor = line.substr(colon + 2);
    else if (line.starts_with("flags") || line.starts_with("Features"))
      machine.features = line.substr(colon + 2);
  }
  const CgroupLimits limits = cgroupLimits(read);
  if (limits.cores && *limits.cores < machine.cores)
    machine.cores = static_cast<int>(std::ceil(*limits.cores));
  machine.memory = std::min(machine.memory, limits.bytes.value_or(machine.memory));
  return machine;
}

} // namespace espalier
