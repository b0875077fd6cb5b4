#include "core/frontend/c/offsets.h"

#include "core/frontend/c/walks.h"
#include "core/frontend/unsupported.h"

namespace espalier::c {
namespace {

bool constrains(const isl::set& where, const isl::pw_aff& size) {
  const std::vector<isl::id> known = symbolsIn(where);
  return llvm::all_of(symbolsIn(size), [&](const isl::id& id) {
    return llvm::any_of(known, [&](const isl::id& other) { return other.get() == id.get(); });
  });
}

/// The factor of a product that is written as a row's length. In `k * n` with k fixed, that is the
/// one which also bounds a loop.
std::vector<isl::pw_aff> stridesOf(const Term& term, const isl::set& where) {
  const bool swapped = term.strides.size() == 1 && !varies(term.factor) && !term.factor.is_cst() &&
                       constrains(where, term.factor) && !constrains(where, term.strides[0]);
  return swapped ? std::vector{term.factor} : term.strides;
}

} // namespace

Offsets::Offsets(const std::vector<Subscript>& subscripts) : subscripts_(subscripts) {
  for (const auto& [terms, where] : subscripts) {
    Sum& sum = whole.emplace_back();
    for (const Term& term : terms) {
      Sum product = sumOf(term.factor);
      for (const isl::pw_aff& stride : term.strides)
        product = product * sumOf(stride);
      sum = sum + product;
      for (const isl::pw_aff& stride : stridesOf(term, where))
        hints.written.push_back(sumOf(stride));
    }
  }
}

std::optional<Sum> Offsets::symbolFor(const isl::pw_aff& value) {
  const auto known = llvm::find_if(values_, [&](const isl::pw_aff& own) {
    return isl_pw_aff_is_equal(own.get(), value.get()) == isl_bool_true;
  });
  const int number = static_cast<int>(known - values_.begin());
  if (known == values_.end())
    values_.push_back(value);
  return Sum::term({number});
}

std::optional<isl::pw_aff> Offsets::affine(const Sum& value, int /*statement*/) {
  return hasUnknowns(value) ? std::nullopt : valueOf(value);
}

std::optional<isl::pw_aff> Offsets::valueOf(const Sum& value) const {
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

Sum Offsets::sumOf(const isl::pw_aff& value) {
  if (!isLinear(value) || !always().is_subset(value.domain()))
    return *symbolFor(value);
  const auto number = [](const isl::val& exact) {
    if (!exact.is_int() || exact.abs().gt(LONG_MAX))
      throw Unsupported("a subscript is too large to follow", "", "subscript");
    return exact.num_si();
  };
  Sum sum = number(value.as_aff().constant_val());
  for (const isl::id& id : symbolsIn(value))
    sum = sum + *symbolFor(symbol(id)) * number(coefficientOf(value, id).as_aff().constant_val());
  return sum;
}

Polynomial Offsets::polynomialOf(const Sum& sum) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : sum.terms()) {
    Term& term = result.emplace_back(Term{constant(coefficient)});
    for (const int symbol : monomial)
      term.strides.push_back(values_[symbol]);
  }
  return result;
}

bool Offsets::hasUnknowns(const Sum& sum) const {
  return llvm::any_of(sum.symbols(), [&](int symbol) {
    return llvm::any_of(symbolsIn(values_[symbol]), isUnknownSymbol);
  });
}

Sum::Monomial Offsets::sizesIn(const Sum::Monomial& term) const {
  Sum::Monomial sizes;
  llvm::copy_if(term, std::back_inserter(sizes), [&](int symbol) { return isParameter(symbol); });
  return sizes;
}

bool Offsets::bounds(int symbol) const {
  return llvm::any_of(subscripts_, [&](const Subscript& subscript) {
    return constrains(subscript.where, values_[symbol]);
  });
}

int Offsets::depthOf(const Sum& sum, const Scope& scope) const {
  int depth = INT_MAX;
  for (const int symbol : sum.symbols())
    for (const isl::id& id : symbolsIn(values_[symbol]))
      if (const auto loop = scope.walks().iterators.find(id.get());
          loop != scope.walks().iterators.end())
        depth = std::min(depth, loop->second.depth);
  return depth;
}

} // namespace espalier::c
