#pragma once

#include <string>

namespace espalier {

std::string processorName();

/// The cores that this process may use.
int coreCount();

/// What schedules are shaped for.
struct Hardware {
  long vectorBytes = 16; ///< Of the vectors that compilers use by default.
  int vectorRegisters = 16;
  long firstCache = 32768; ///< Bytes of data, for one core.
  long secondCache = 524288;
};

Hardware hostHardware();

/// The bytes that a run may allocate: the machine's memory or the container's, less a reserve.
double usableMemory();

/// "1.5 GB"
std::string formatBytes(double bytes);

} // namespace espalier
