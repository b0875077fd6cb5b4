#include "core/frontend/c/flatten.h"

#include "core/frontend/delinearize.h"
#include "core/frontend/unsupported.h"

namespace espalier::c {
namespace {

using Sum = espalier::Polynomial;

/// Restates subscripts for the delineariser, which takes each for a statement of its own. A symbol
/// is a parameter, an iterator, or a function of them that is not linear.
class Symbols : public SymbolValues {
public:
  explicit Symbols(const std::vector<Subscript>& subscripts) : subscripts_(subscripts) {}

  const isl::set& domain(int statement) const override { return subscripts_.at(statement).where; }
  bool isParameter(int symbol) const override {
    return isLinear(values_[symbol]) && !varies(values_[symbol]);
  }
  isl::set parameterValues(const isl::set& instances) const override {
    return overParameters(instances);
  }

  std::optional<Sum> symbolFor(const isl::pw_aff& value) override {
    const auto known = llvm::find_if(values_, [&](const isl::pw_aff& own) {
      return isl_pw_aff_is_equal(own.get(), value.get()) == isl_bool_true;
    });
    const int number = static_cast<int>(known - values_.begin());
    if (known == values_.end())
      values_.push_back(value);
    return Sum::term({number});
  }

  std::optional<isl::pw_aff> affine(const Sum& value, int /*statement*/) override {
    isl::pw_aff sum = constant(0);
    for (const auto& [monomial, coefficient] : value.terms()) {
      isl::pw_aff product = constant(coefficient);
      for (const int symbol : monomial) {
        if (!product.is_cst() && !values_[symbol].is_cst())
          return std::nullopt;
        product = product.mul(values_[symbol]);
      }
      sum = sum.add(product).coalesce();
    }
    return sum;
  }

  Sum sumOf(const isl::pw_aff& value) {
    if (!isLinear(value) || !always().is_subset(value.domain()))
      return *symbolFor(value);
    const isl::aff linear = value.as_aff();
    const auto number = [](const isl::val& exact) {
      if (!exact.is_int() || exact.abs().gt(LONG_MAX))
        throw Unsupported("a subscript is too large to follow", "");
      return exact.num_si();
    };
    Sum sum = number(linear.constant_val());
    for (const isl::id& id : symbolsIn(value)) {
      const int at = isl_space_find_dim_by_id(value.space().get(), isl_dim_param, id.get());
      sum = sum +
            *symbolFor(symbol(id)) *
                number(isl::manage(isl_aff_get_coefficient_val(linear.get(), isl_dim_param, at)));
    }
    return sum;
  }

private:
  const std::vector<Subscript>& subscripts_;
  std::vector<isl::pw_aff> values_;
};

std::set<isl_id*> identities(const std::vector<isl::id>& symbols) {
  std::set<isl_id*> found;
  for (const isl::id& id : symbols)
    found.insert(id.get());
  return found;
}

/// The factor of a product that is written as a row's length. In `k * n` with k fixed, that is the
/// one which also bounds a loop.
std::vector<isl::pw_aff> stridesOf(const Term& term, const isl::set& where) {
  const auto bounds = [&](const isl::pw_aff& factor) {
    return std::ranges::includes(identities(symbolsIn(where)), identities(symbolsIn(factor)));
  };
  const bool swapped = term.strides.size() == 1 && !varies(term.factor) && !term.factor.is_cst() &&
                       bounds(term.factor) && !bounds(term.strides[0]);
  return swapped ? std::vector{term.factor} : term.strides;
}

/// Whether a subscript without strides has a bound of its own, as in a sweep over all the rows.
bool sweepsRows(const std::vector<Subscript>& subscripts, const Unflattened& shape) {
  std::set<isl_id*> ofRows = identities(symbolsIn(shape.extents.back()));
  std::set<isl_id*> ofSweeps;
  for (const auto [subscript, values] : llvm::zip(subscripts, shape.values)) {
    const isl::set leaves =
        overParameters(subscript.where.subtract(within(values.back(), shape.extents.back())));
    (affineValue(subscript.value) ? ofSweeps : ofRows)
        .merge(identities(symbolsIn(leaves.gist(overParameters(subscript.where)))));
  }
  return !std::ranges::includes(ofRows, ofSweeps);
}

/// Whether a dimension between two others has no iterator in any subscript. In `i * m * p + k`
/// nothing says that k stays below p.
bool inventsDimension(const Unflattened& shape) {
  for (size_t dimension = 1; dimension < shape.extents.size(); ++dimension)
    if (llvm::none_of(shape.values, [&](const auto& values) { return varies(values[dimension]); }))
      return true;
  return false;
}

std::optional<Unflattened> findShape(const std::vector<Subscript>& subscripts,
                                     RowAssumptions& assumed) {
  Symbols symbols(subscripts);
  std::vector<Index> indices;
  RowHints hints;
  for (const auto& [terms, where] : subscripts) {
    Sum sum;
    for (const Term& term : terms) {
      Sum product = symbols.sumOf(term.factor);
      for (const isl::pw_aff& stride : term.strides)
        product = product * symbols.sumOf(stride);
      sum = sum + product;
      for (const isl::pw_aff& stride : stridesOf(term, where))
        hints.written.push_back(symbols.sumOf(stride));
    }
    indices.push_back({sum, static_cast<int>(indices.size())});
  }
  const Dimensions found = Delinearizer(symbols, assumed, Room::Pinned).recover(indices, hints);
  if (found.extents.empty() || llvm::is_contained(found.scattered, true))
    return std::nullopt;
  Unflattened shape;
  for (const Sum& extent : found.extents)
    shape.extents.push_back(*symbols.affine(extent, 0));
  for (const std::vector<Sum>& sums : found.subscripts) {
    shape.values.emplace_back();
    for (const Sum& sum : sums) {
      const std::optional<isl::pw_aff> value = symbols.affine(sum, 0);
      if (!value)
        return std::nullopt;
      shape.values.back().push_back(*value);
    }
  }
  return shape;
}

} // namespace

std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts,
                                     RowAssumptions& assumed) {
  try {
    RowAssumptions extended = assumed;
    std::optional<Unflattened> shape = findShape(subscripts, extended);
    if (!shape || inventsDimension(*shape) || sweepsRows(subscripts, *shape))
      return std::nullopt;
    assumed = extended;
    return shape;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

} // namespace espalier::c
