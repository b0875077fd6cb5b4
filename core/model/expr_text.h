#pragma once

// Expressions, statements and types as C.

#include "core/model/expr.h"

namespace espalier {

/// Whether the user's macros and typedefs are kept. They mean something only in the user's file.
enum class Spelling { Expanded, User };

/// A part of a line of C. The line may be broken after it, and best where `depth` is least.
struct Fragment {
  std::string text;
  int depth = 0;
};

/// An expression without a semicolon, or a statement, on one line. A Subscript reads "$0".
std::string toC(const Expr& expr, Spelling spelling = Spelling::Expanded);
/// The same with the semicolon that makes an expression a statement.
std::string toCStatement(const Expr& expr, Spelling spelling = Spelling::Expanded);
/// The parts whose concatenation is toC.
std::vector<Fragment> fragmentsOf(const Expr& expr, Spelling spelling);

/// "double (*A)[n]"; with no name, the type alone: "double (*)[n]".
std::string declarationOf(const Type& type, const std::string& name = {});

/// "+" for Operator::Add.
std::string symbolOf(Operator op);

} // namespace espalier
