#pragma once

// Which region of an edited source is which region of the source before.

#include "core/workspace/history.h"

namespace espalier {

/// Whether two regions are the same code, for the same dialect and options. Their places, their
/// functions' names, and their spacing and comments may differ; a macro, type or function that they
/// use may not. False if either version is not known.
bool sameCode(const RegionVersion& a, const RegionVersion& b);

/// A region from before an edit, in search of its successor.
struct Predecessor {
  std::string function;
  /// As it was just before the edit; unknown if it had vanished by then.
  RegionVersion present;
  /// Versions that it would rather go back to, since its work is stale and belongs to them.
  std::vector<RegionVersion> earlier;
};

/// For each predecessor, the position of its successor in `input`. No two get the same one.
std::vector<std::optional<int>> matchRegions(const std::vector<Predecessor>& predecessors,
                                             const std::shared_ptr<const Input>& input);

} // namespace espalier
