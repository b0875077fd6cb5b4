#pragma once

#include "core/emit/guard.h"
#include "core/model/state.h"

#include <string>
#include <vector>

namespace espalier {

/// What the formats that hold code need to know of a region.
struct TransformedRegion {
  State original;
  State state;
  std::vector<std::string> steps;

  /// Throws Error if a statement has no C body.
  void requireBodies(const std::string& format) const;

  RunTimeGuard guard() const;
  /// The steps, and whatever `guard` cannot test.
  std::vector<std::string> recipeLines(const RunTimeGuard& guard) const;
  /// The same as a C comment.
  std::string recipeComment(const RunTimeGuard& guard) const;
};

} // namespace espalier
