#pragma once

// The integer expressions that isl generates, and how C computes them without overflow.

#include "core/model/program.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace espalier {

/// Bounds on a value. A long double holds every 64-bit integer.
struct Range {
  long double least = 0;
  long double most = 0;

  bool operator==(const Range&) const = default;
  static Range of(const Type& integer);
  /// The first of int, long and __int128 that holds it.
  Type narrowestType() const;
};

/// A quasi-affine integer or truth value. Sums are kept in a normal form, so that substituting into
/// them leaves what a person might have written.
struct Affine {
  enum class Op { Sum, Leaf, Min, Max, FloorDiv, Div, Mod, Select, And, Or, Zero, AtLeastZero };
  Op op = Op::Sum;
  std::vector<Affine> operands;
  std::vector<long> factors; ///< Of a sum, one for each operand.
  long constant = 0;         ///< Of a sum; the divisor of a division.
  std::optional<Expr> leaf;  ///< A variable or a parameter, of a signed type.
  Range values;              ///< Of a leaf.

  static Affine number(long value) { return {.constant = value}; }
  static Affine of(const Expr& leaf, const Range& values = {}) {
    return {.op = Op::Leaf, .leaf = leaf, .values = values};
  }

  bool operator==(const Affine&) const = default;
  bool isNumber() const { return op == Op::Sum && operands.empty(); }
  bool mentions(const std::set<std::string>& variables) const;
  Range range() const;
};

Affine operator+(const Affine& left, const Affine& right);
Affine operator*(long factor, const Affine& value);
Affine operator-(const Affine& left, const Affine& right);
Affine lessOrEqual(const Affine& left, const Affine& right);

/// What isl's identifiers stand for.
using Meanings = std::map<std::string, Affine>;

Affine fromIsl(const isl::ast_expr& expr, const Meanings& meanings);

/// As C. An operation whose result might not fit the type of its operands is done in a wider one:
/// for an int n, `n - 1` becomes `n - 1L`.
Expr toExpr(const Affine& value);

/// Reads functions and sets of a program's parameters.
class ParameterValues {
public:
  /// What `known` implies is left out. With `moderate`, none is beyond largestModerate.
  ParameterValues(const Program& program, isl::set known, bool moderate = true);

  const isl::set& known() const { return known_; }
  const Meanings& meanings() const { return meanings_; }
  Affine value(const isl::pw_aff& function) const;
  /// The operands of an && that holds just for these values; none if it always does.
  std::vector<Expr> conditions(const isl::set& values) const;

private:
  isl::set known_;
  Meanings meanings_;
};

} // namespace espalier
