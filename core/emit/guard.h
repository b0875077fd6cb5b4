#pragma once

#include "core/model/program.h"

#include <string>
#include <vector>

namespace espalier {

/// The run-time test of a program's assumptions, as C over the region's variables.
struct RunTimeGuard {
  std::vector<std::string> preamble;   ///< As in Listing::preamble.
  std::string setup;                   ///< Statements that must run first, in the same block.
  std::vector<std::string> conditions; ///< Operands of &&, in order; none if nothing can fail.
  /// Assumptions that a call can break and no test can see, each with the way to mend that.
  std::vector<std::string> untestable;

  /// Statements that run `passed` if the assumptions hold, and else `failed`.
  std::string choose(const std::string& passed, const std::string& failed,
                     const std::string& indent = "  ") const;
};

/// Tests the assumptions of `program`, and that the arrays of `original` do not overlap. The
/// latter is the program as it was read, since steps may redirect accesses.
RunTimeGuard runTimeGuard(const Program& program, const Program& original);

} // namespace espalier
