#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace espalier {

/// A polynomial with integer coefficients over numbered symbols. Overflow throws Unsupported.
class Polynomial {
public:
  using Monomial = std::vector<int>; ///< Sorted; a power repeats its symbol.

  Polynomial(int64_t constant = 0) { add({}, constant); }
  static Polynomial term(Monomial monomial, int64_t coefficient = 1);

  const std::map<Monomial, int64_t>& terms() const { return terms_; }
  int64_t constant() const;
  bool isConstant() const { return degree() == 0; }
  int degree() const;
  std::set<int> symbols() const;
  /// The greatest common divisor of the coefficients; 0 for zero.
  int64_t content() const;

  /// What multiplies the symbol.
  Polynomial coefficientOf(int symbol) const;
  Polynomial substituted(int symbol, const Polynomial& value) const;
  /// Nothing unless each coefficient is a multiple of `divisor`.
  std::optional<Polynomial> dividedBy(int64_t divisor) const;
  /// The quotient by a divisor of degree 1, which leaves as few terms as it can with the divisor's
  /// last symbol.
  Polynomial quotient(const Polynomial& divisor) const;

  friend Polynomial operator+(Polynomial left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + right * -1;
  }
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

private:
  void add(const Monomial& monomial, int64_t coefficient);

  std::map<Monomial, int64_t> terms_; ///< None is zero.
};

} // namespace espalier
