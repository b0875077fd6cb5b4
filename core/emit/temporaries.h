#pragma once

#include "core/emit/ast.h"

namespace espalier {

/// Declares each temporary in the innermost loops that hold whole lifetimes of it, so that each
/// thread has its own, and renames it where its name would hide another.
void declareTemporaries(const State& state, const Order& order, AstBlock& ast);

} // namespace espalier
