#pragma once

#include "core/target/executor.h"

namespace espalier {

/// Starts a child of this process, which leaves no core file and does not outlive its thread.
/// Throws RunError if the program cannot be started.
std::unique_ptr<Process> spawnLocally(const Command& command);

} // namespace espalier
