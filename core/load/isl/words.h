#pragma once

// What the constants, type names and calls in a body mean, given that it includes <math.h> and
// <float.h> and defines nothing.

#include "core/load/isl/tokens.h"

namespace espalier::isltext {

/// For a Number or Quoted token. Throws SyntaxError.
Expr literalOf(const Token& token);
/// For a name such as M_PI or DBL_MAX.
std::optional<Expr> constantNamed(std::string_view name);

/// Whether the word can be part of the type in a declaration, as `const` and `size_t` can.
bool isTypeWord(std::string_view word);
/// The type that the words specify together. One that is not known counts as double.
Type typeOf(const std::vector<std::string_view>& words);

/// A function that is not known gives a double.
Expr callOf(const std::string& function, std::vector<Expr> arguments);

} // namespace espalier::isltext
