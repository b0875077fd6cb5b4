#pragma once

#include "core/frontend/c/scope.h"

namespace espalier::c {

/// What the region's function does with the memory of a local array, or with the memory that a
/// local pointer leads to.
struct Ownership {
  bool allocated = false; ///< The function has allocated it, so none of its arguments leads there.
  bool confined = false;  ///< No other pointer to it lasts.
  bool dead = false;      ///< It is confined, and nothing reads it after the region.
};

Ownership ownershipOf(const VarDecl* variable, const Scope& scope);

} // namespace espalier::c
