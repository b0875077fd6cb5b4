#pragma once

// Between the types of vectors, in the steps that both compilers turn into few instructions.

#include "core/model/expr.h"

namespace espalier {

/// The type's name, as the argument of a macro.
Expr nameOf(const Type& vector);
bool convertsIntegers(const Expr& node);
/// The comparison without the widening of two short integers of one type.
Expr inNarrowestType(Expr test);
/// The vector as one of the same length, with lanes of another type.
Expr converted(const Expr& value, const Type& wanted);

} // namespace espalier
