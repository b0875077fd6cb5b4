#pragma once

#include "core/frontend/ir/c_expression.h"

namespace espalier::ir {

/// Gives the C for one use of a value.
using Operands = std::function<Expression(const Value*)>;

/// C with the very result of an instruction that only computes. Adds the headers that it needs.
/// Throws Unliftable.
Expression liftOperation(const Instruction& operation, const Operands& operands,
                         std::set<std::string>& headers);

/// The same for a formula of scalar evolution. `count` gives the iterations that a loop has
/// finished.
Expression liftFormula(const SCEV* formula, const Operands& operands,
                       const std::function<Expression(const Loop*)>& count);

/// Integer arithmetic at the operands' width, which wraps around unless `noSignedWrap`.
Expression arithmetic(const Expression& left, const std::string& operation, const Expression& right,
                      bool noSignedWrap);

int flopsOf(const Instruction& instruction);

} // namespace espalier::ir
