#pragma once

#include "core/frontend/c/affine.h"

namespace espalier::c {

/// A variable to which each iteration adds a constant.
struct Counter {
  const VarDecl* variable = nullptr;
  long step = 0;
  const Expr* update = nullptr;
};

/// The iterations of a for loop.
struct Iterations {
  Counter iterator;
  isl::id symbol;
  isl::set domain; ///< The points at which the body runs.
  /// The values that the tracked counters have after the loop.
  std::map<const VarDecl*, isl::pw_aff> exits;
  /// The rest of the third clause, which runs as statements after the body.
  std::vector<const Expr*> updates;
};

/// Reads the test and the step of a loop that starts at the points `around`, after its first
/// clause has run. Leaves the scope's values as they are when the body begins. Throws Refusal.
Iterations enterLoop(const ForStmt* loop, Scope& scope, const isl::set& around);

} // namespace espalier::c
