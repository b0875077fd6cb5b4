#pragma once

#include "core/print/assembly.h"

namespace espalier {

/// What the formats that hold code need to know of a region.
struct TransformedRegion {
  State original;
  State state;
  std::vector<std::string> steps;
  Target target;

  const RegionDescription& description() const { return *state.program->region; }

  /// Its code for an export in `format`. Throws Error if a statement has no C body, or if the steps
  /// rest on arrays being apart that neither a test nor the user vouches for.
  Lowered lowered(const std::string& format, LowerOptions options) const;

  /// What a comment above the code says: the steps, and what the user has promised.
  std::string recipe(const RunTimeGuard& guard) const;
};

} // namespace espalier
