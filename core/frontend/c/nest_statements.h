#pragma once

// What one statement of a nest does, once its code, its loops and its domain are known.

#include "core/frontend/c/control_flow.h"
#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Throws Refusal if a `goto` or a `switch` leads into one of a region's items, or out of it.
void checkJumps(const Stmt* item, const Gotos& gotos, const Unit& unit);

/// Fills `effects` and `exit`. Throws Refusal or ReadAgain.
void findEffects(Statement& statement, Scope& scope);

/// Adds what the loops around the statement make it read and depend on, and fills `bindings`.
void bindToLoops(Statement& statement, Scope& scope);

} // namespace espalier::c
