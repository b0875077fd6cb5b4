#pragma once

#include "api/call_frame.h"

#include <mutex>

namespace espalier {

/// Checks the arrays of a call against its sizes, and against each other. Any thread may use it.
class ArrayChecks {
public:
  /// The contract must outlive it.
  explicit ArrayChecks(const CallContract& contract) : contract_(contract) {}

  /// Throws Error if an array is surely wrong. If the sizes leave it in doubt that the region stays
  /// inside the arrays, it returns why, and else nothing.
  std::string check(const CallFrame& frame) const;

private:
  /// The least and the greatest value of a subscript, as far as the sizes bound it.
  using Range = std::pair<long, long>;
  /// The constant of a subscript, and then its factor for each of the model's.
  using Linear = std::vector<long>;

  struct Findings {
    std::vector<Range> ranges; ///< One for each of the contract's reaches.
    std::string broken;        ///< An assumption of the model that fails for these sizes.
  };

  Findings findingsFor(const CallFrame& frame, const std::vector<Linear>& positions) const;
  void checkShape(const CallFrame& frame, int slot, const std::vector<Linear>& positions) const;
  void checkOverlaps(const CallFrame& frame) const;

  const CallContract& contract_;
  /// isl takes longer than a small call does, so its answers for recent sizes are kept.
  mutable std::map<std::vector<Linear>, Findings> known_;
  mutable std::mutex mutex_;
};

} // namespace espalier
