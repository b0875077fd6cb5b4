#pragma once

#include "core/target/executor.h"

#include <functional>

namespace espalier {

/// The machine with the processor that /proc/cpuinfo describes, and within the limits of its
/// control groups. `read` gives a file of that machine, and an empty string for one that is
/// missing.
Machine withSystemFiles(Machine machine,
                        const std::function<std::string(const std::string& path)>& read);

} // namespace espalier
