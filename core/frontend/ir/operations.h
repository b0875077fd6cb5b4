#pragma once

#include "core/frontend/ir/expressions.h"

namespace espalier::ir {

/// Gives the expression for one use of a value.
using Operands = std::function<Expr(const Value*)>;

/// An expression with the very result of an instruction that only computes. Adds the headers that
/// it needs. Throws Unliftable.
Expr liftOperation(const Instruction& operation, const Operands& operands,
                   std::set<std::string>& headers);

/// The same for a formula of scalar evolution. `count` gives the iterations that a loop has
/// finished.
Expr liftFormula(const SCEV* formula, const Operands& operands,
                 const std::function<Expr(const Loop*)>& count);

/// Integer arithmetic at the operands' width, which wraps around unless `noSignedWrap`.
Expr arithmetic(const Expr& left, Operator op, const Expr& right, bool noSignedWrap);

int flopsOf(const Instruction& instruction);

} // namespace espalier::ir
