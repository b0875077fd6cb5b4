#pragma once

#include "core/frontend/c/flatten.h"
#include "core/frontend/delinearize.h"

namespace espalier::c {

using Sum = espalier::Polynomial;
/// A part of each subscript of one array, in the order of the subscripts.
using Sums = std::vector<Sum>;

/// Restates subscripts for the delineariser, which takes each for a statement of its own. A symbol
/// is a parameter, an iterator, an unknown, or a function of them that is not linear.
class Offsets : public SymbolValues {
public:
  /// Throws Unsupported.
  explicit Offsets(const std::vector<Subscript>& subscripts);

  Sums whole;
  RowHints hints;

  const isl::set& domain(int statement) const override { return subscripts_.at(statement).where; }
  bool isParameter(int symbol) const override { return !varies(values_[symbol]); }
  isl::set parameterValues(const isl::set& instances) const override {
    return overParameters(instances);
  }
  std::optional<Sum> symbolFor(const isl::pw_aff& value) override;
  std::optional<isl::pw_aff> affine(const Sum& value, int statement) override;

  /// The same as `affine`, but it may hold unknowns.
  std::optional<isl::pw_aff> valueOf(const Sum& value) const;
  const isl::pw_aff& symbolValue(int symbol) const { return values_[symbol]; }
  Sum sumOf(const isl::pw_aff& value);
  Polynomial polynomialOf(const Sum& sum) const;
  bool hasUnknowns(const Sum& sum) const;
  /// The parameters among the factors of a term.
  Sum::Monomial sizesIn(const Sum::Monomial& term) const;
  /// Whether the parameter has a part in deciding where a subscript is used.
  bool bounds(int symbol) const;
  /// The position of its outermost iterator among the loops, or a large number if it has none.
  int depthOf(const Sum& sum, const Scope& scope) const;

private:
  const std::vector<Subscript>& subscripts_;
  std::vector<isl::pw_aff> values_;
};

} // namespace espalier::c
