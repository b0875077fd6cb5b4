#include "core/frontend/polynomial.h"

#include "core/frontend/unsupported.h"

#include <algorithm>
#include <numeric>

namespace espalier {
namespace {

[[noreturn]] void tooLarge() {
  throw Unsupported("a subscript is too large to follow", "simplify the subscripts");
}

/// The monomial with one power of the symbol less, if it has the symbol.
std::optional<Polynomial::Monomial> without(Polynomial::Monomial monomial, int symbol) {
  const auto found = std::ranges::find(monomial, symbol);
  if (found == monomial.end())
    return {};
  monomial.erase(found);
  return monomial;
}

} // namespace

Polynomial Polynomial::term(Monomial monomial, int64_t coefficient) {
  std::ranges::sort(monomial);
  Polynomial result;
  result.add(monomial, coefficient);
  return result;
}

void Polynomial::add(const Monomial& monomial, int64_t coefficient) {
  constexpr size_t mostTerms = 256;
  int64_t& sum = terms_[monomial];
  if (__builtin_add_overflow(sum, coefficient, &sum) || sum == INT64_MIN ||
      terms_.size() > mostTerms)
    tooLarge();
  if (sum == 0)
    terms_.erase(monomial);
}

int64_t Polynomial::constant() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

int Polynomial::degree() const {
  size_t most = 0;
  for (const auto& [monomial, coefficient] : terms_)
    most = std::max(most, monomial.size());
  return most;
}

std::set<int> Polynomial::symbols() const {
  std::set<int> all;
  for (const auto& [monomial, coefficient] : terms_)
    all.insert(monomial.begin(), monomial.end());
  return all;
}

int64_t Polynomial::content() const {
  int64_t divisor = 0;
  for (const auto& [monomial, coefficient] : terms_)
    divisor = std::gcd(divisor, coefficient);
  return divisor;
}

Polynomial Polynomial::coefficientOf(int symbol) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_)
    if (const auto rest = without(monomial, symbol))
      result.add(*rest, coefficient);
  return result;
}

Polynomial Polynomial::substituted(int symbol, const Polynomial& value) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_) {
    Polynomial product = coefficient;
    for (const int factor : monomial)
      product = product * (factor == symbol ? value : term({factor}));
    result = result + product;
  }
  return result;
}

std::optional<Polynomial> Polynomial::dividedBy(int64_t divisor) const {
  if (content() % divisor != 0)
    return {};
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_)
    result.add(monomial, coefficient / divisor);
  return result;
}

Polynomial Polynomial::quotient(const Polynomial& divisor) const {
  const int lead = *divisor.symbols().rbegin();
  const int64_t factor = divisor.coefficientOf(lead).constant();
  Polynomial result;
  for (Polynomial rest = *this;;) {
    Polynomial part;
    const Polynomial multiples = rest.coefficientOf(lead);
    for (const auto& [monomial, coefficient] : multiples.terms_)
      part.add(monomial, coefficient / factor);
    if (part == 0)
      return result;
    result = result + part;
    rest = rest - part * divisor;
  }
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.terms_)
    left.add(monomial, coefficient);
  return left;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [first, firstCoefficient] : left.terms_)
    for (const auto& [second, secondCoefficient] : right.terms_) {
      Polynomial::Monomial monomial;
      std::ranges::merge(first, second, std::back_inserter(monomial));
      int64_t coefficient = 0;
      if (__builtin_mul_overflow(firstCoefficient, secondCoefficient, &coefficient))
        tooLarge();
      result.add(monomial, coefficient);
    }
  return result;
}

} // namespace espalier
