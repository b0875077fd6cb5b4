#pragma once

// Building expressions with the casts that they need, and no more. An expression for a value of the
// IR has a type of that value's width, with or without a sign. A truth value is an int, 0 or 1.

#include "core/frontend/ir/shapes.h"
#include "core/frontend/polynomial.h"

namespace espalier::ir {

/// A statement holds something that has no exact C.
struct Unliftable {};

Expr integerLiteral(const APInt& value, const Type& type);
Expr floatLiteral(const APFloat& value, const Type& type);
/// The bits of an integer constant.
std::optional<APInt> constantOf(const Expr& value);
/// An integer constant as an int, if that holds it: for where C converts it by itself.
Expr withoutSuffix(const Expr& value);

/// Converted as by a cast.
Expr converted(const Expr& value, const Type& type);
/// An integer of the same width that is read with or without a sign.
Expr withSign(const Expr& value, bool isSigned);
/// The value of the IR's type `type` as a signed number, where a truth value is 0 or -1.
Expr asSigned(const Expr& value, const llvm::Type* type);

/// Operands have one type, but for shifts. The result has the type of `left`, which must hold it,
/// or is a truth value.
Expr binary(const Expr& left, Operator op, const Expr& right);
Expr choice(const Expr& condition, const Expr& yes, const Expr& no);

/// The sum as a person would write it: `n - i - 1`.
Expr sumOf(const Polynomial& value, const std::function<Expr(int)>& symbol);

} // namespace espalier::ir
