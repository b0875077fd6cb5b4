#pragma once

// The limits that Linux's control groups, of version 1 or 2, put on a process.

#include <functional>
#include <optional>
#include <string>

namespace espalier {

struct CgroupLimits {
  std::optional<double> cores; ///< The quota of processor time, such as 1.5.
  std::optional<double> bytes;
};

/// The tightest limits of the process's own groups and of those above them. `read` gives the
/// contents of a file under /proc or /sys, and an empty string for one that is missing.
CgroupLimits cgroupLimits(const std::function<std::string(const std::string& path)>& read);

} // namespace espalier
