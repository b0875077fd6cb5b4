#pragma once

#include "core/emit/ast.h"

namespace espalier {

/// Gives parallel and vector loops their pragmas, and keeps the reductions that they carry from
/// racing: by a reduction clause where the element is one, else by atomic updates.
void addPragmas(const State& state, const Order& order, AstBlock& ast, ExprPrinter& printer);

} // namespace espalier
