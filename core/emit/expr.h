#pragma once

#include "core/model/program.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace espalier {

/// An integer or truth-valued C expression. Sums are kept in a normal form, so that substituting
/// into them leaves text that a person might have written.
struct Expr {
  enum class Op { Sum, Name, Min, Max, FloorDiv, Div, Mod, Select, And, Or, Zero, AtLeastZero };
  Op op = Op::Sum;
  std::vector<Expr> operands;
  std::vector<long> factors; ///< Of a sum, one for each operand.
  long constant = 0;         ///< Of a sum; the divisor of a division.
  std::string name;
  bool longName = false; ///< The name's type is wider than int.

  static Expr number(long value) { return {.constant = value}; }
  static Expr named(const std::string& name, bool isLong) {
    return {.op = Op::Name, .name = name, .longName = isLong};
  }

  bool operator==(const Expr&) const = default;
  bool isNumber() const { return op == Op::Sum && operands.empty(); }
  bool isLong() const;
  bool mentions(const std::set<std::string>& names) const;
};

Expr operator+(const Expr& left, const Expr& right);
Expr operator*(long factor, const Expr& value);
Expr operator-(const Expr& left, const Expr& right);
Expr lessOrEqual(const Expr& left, const Expr& right);

/// What isl's identifiers stand for.
using Meanings = std::map<std::string, Expr>;

/// The parameters as signed C operands.
Meanings parameterMeanings(const Program& program);

Expr fromIsl(const isl::ast_expr& expr, const Meanings& meanings);

/// Prints expressions, and notes the macros that they need.
class ExprPrinter {
public:
  explicit ExprPrinter(std::set<std::string>& preamble) : preamble_(preamble) {}

  /// With `inLong`, sums that could overflow an int are computed in long.
  std::string print(const Expr& expr, bool inLong = false);
  /// In parentheses, unless it is a name, a call or a positive number.
  std::string operand(const Expr& expr);

private:
  std::string within(const Expr& expr, int precedence, bool inLong);
  std::string sum(const Expr& expr, bool inLong);
  std::string comparison(const Expr& expr, bool inLong);
  std::string call(const Expr& expr, bool inLong);

  std::set<std::string>& preamble_;
};

} // namespace espalier
