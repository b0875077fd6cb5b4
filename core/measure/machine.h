#pragma once

#include <string>

namespace espalier {

std::string processorName();

/// The cores that this process may use.
int coreCount();

/// The bytes that a run may allocate: the machine's memory or the container's, less a reserve.
double usableMemory();

/// "1.5 GB"
std::string formatBytes(double bytes);

} // namespace espalier
