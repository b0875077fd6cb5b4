#pragma once

#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// Two places that share memory. The guest's pointer is moved into the host's block, so that a
/// corner of the guest's box lies `shift` units after a corner of the host's.
struct Overlap {
  int host = 0;
  int guest = 0;
  /// Bit d is set where the corner has the last subscript in dimension d, and not the first.
  unsigned long hostCorner = 0;
  unsigned long guestCorner = 0;
  long shift = 0;
  long unit = 1; ///< In bytes. The two pointers stay a multiple of it apart.
};

/// How a call differs from an ordinary one, which has moderate sizes and separate arrays.
struct OddCall {
  std::string description; ///< "A and B overlap"
  std::optional<Overlap> overlap;
  /// The pointers that are null: a place, and a position in its Place::pointers.
  std::vector<std::pair<int, int>> nulls;
  /// A parameter, and the digits of the value that it has instead of its size.
  std::optional<std::pair<std::string, std::string>> extreme;
};

} // namespace espalier
