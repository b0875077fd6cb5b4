#pragma once

// Building C expressions with the casts and parentheses that they need, and no more.

#include "core/frontend/ir/c_types.h"
#include "core/frontend/ir/polynomial.h"

namespace espalier::ir {

/// A statement holds something that has no exact C.
struct Unliftable {};

enum class Precedence { Choice, Or, And, Bits, Comparison, Shift, Sum, Product, Unary, Primary };

struct Expression {
  std::string text;
  Precedence precedence = Precedence::Primary;
  CType type;
  std::set<const void*> reads; ///< The storage that it loads from.
  std::optional<APInt>
      literal;           ///< An integer constant, whose text may lack the suffix of its type.
  std::string operation; ///< Of a binary expression, with its operands' text.
  std::string left;
  std::string right;
};

Expression integerLiteral(const APInt& value, CType type);
Expression floatLiteral(const APFloat& value, CType type);

/// Converted as by a cast.
Expression converted(const Expression& value, CType type);
/// An integer of the same width that is read with or without a sign.
Expression withSign(const Expression& value, bool isSigned);

Expression unary(const std::string& operation, const Expression& operand);
/// Operands have one type, but for shifts. The result has `type`.
Expression binary(const Expression& left, const std::string& operation, const Expression& right,
                  CType type);
Expression choice(const Expression& condition, const Expression& yes, const Expression& no);
Expression call(const std::string& function, const std::vector<Expression>& arguments, CType type);

/// The sum as a person would write it: "n - i - 1".
std::string printPolynomial(const Polynomial& value, const std::function<Expression(int)>& symbol);

} // namespace espalier::ir
