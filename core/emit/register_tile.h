#pragma once

#include "core/emit/ast.h"

namespace espalier {

/// Where a loop updates the same small block of elements in every iteration, a local array stands
/// in for the block during the loop, and the loops over the block are to be unrolled. A compiler
/// then keeps the block in registers, which it cannot do while rows of an array might overlap.
void holdRegisterTiles(const State& state, const Order& order, AstBlock& ast, ExprPrinter& printer);

} // namespace espalier
