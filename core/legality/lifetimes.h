#pragma once

// Variables that live for one iteration of a loop. Each stays one variable, declared as deep in the
// tree as keeps every lifetime whole; the lifetimes that then share it must not overlap.

#include "core/legality/violation.h"

namespace espalier {

struct LocalUse {
  const Placement* placement;
  const Access* access;
  isl::map lifetime; ///< { Statement[] -> [lifetime] } on the placement's instances.
};

/// One declaration of a variable.
struct Scope {
  std::vector<LocalUse> uses;
  std::size_t depth = 0; ///< It stands inside this many levels, which all its uses share.
};

/// None if the array has no lifetimes.
std::vector<Scope> scopesOf(const Program& program, const Order& order, const Array& array);

/// The pairs of accesses by which two lifetimes overlap in one declaration.
std::vector<Violation> overlaps(const std::shared_ptr<const Program>& program, const Scope& scope);

} // namespace espalier
