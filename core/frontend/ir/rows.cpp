#include "core/frontend/ir/rows.h"

#include <isl/ilp.h>
#include <isl/set.h>

namespace espalier::ir {
namespace {

/// A smaller constant stride is more likely a step than a row, unless the subscripts prove it.
constexpr int64_t shortestAssumedRow = 16;

int64_t nearestQuotient(int64_t value, int64_t divisor) {
  return divideFloorSigned(value + (divisor - 1) / 2, divisor);
}

} // namespace

std::optional<isl::set> RowFinder::leaves(const Index& index, const Polynomial& extent) {
  const std::optional<isl::pw_aff> value = spaces_.affine(index.value, index.statement);
  if (!value)
    return {};
  const isl::set& domain = spaces_.domain(index.statement);
  const isl::set outside = value->lt_set(constantOn(domain.get_space(), 0))
                               .unite(value->ge_set(*spaces_.affine(extent, index.statement)));
  return outside.intersect(domain).params();
}

Fit RowFinder::fit(const Index& index, const Polynomial& extent) {
  if (index.value.isConstant() && extent.isConstant())
    return 0 <= index.value.constant() && index.value.constant() < extent.constant() ? Fit::Always
                                                                                     : Fit::Never;
  const std::optional<isl::set> leaving = leaves(index, extent);
  if (!leaving)
    return Fit::Unknown;
  if (leaving->is_empty())
    return Fit::Always;
  const isl::set& domain = spaces_.domain(index.statement);
  const isl::set staying = domain.intersect_params(leaving->complement());
  // An assumption that pins a parameter to one value leaves nothing worth exploring.
  const bool pins = !isl::set(domain.params()).is_subset(staying.params().affine_hull());
  return pins ? Fit::Never : Fit::Assumed;
}

std::optional<int64_t> RowFinder::lowest(const Index& index) {
  if (index.value.isConstant())
    return index.value.constant();
  const std::optional<isl::pw_aff> value = spaces_.affine(index.value, index.statement);
  if (!value)
    return {};
  const isl::set values =
      isl::map::from_pw_aff(value->intersect_domain(spaces_.domain(index.statement))).range();
  const isl::val least = isl::manage(isl_set_dim_min_val(values.copy(), 0));
  const bool small = least.is_int() && least.abs().lt(isl::val(least.ctx(), INT64_MAX));
  return small ? std::optional(least.get_num_si()) : std::nullopt;
}

Split RowFinder::splitByConstant(const Index& index, int64_t extent) {
  Split best;
  // A[i][i] and A[i][n - 1 - i] have strides just above and just below the extent.
  for (const bool nearest : {false, true}) {
    Polynomial outer;
    for (const auto& [monomial, coefficient] : index.value.terms()) {
      const bool known = spaces_.affine(Polynomial::term(monomial), index.statement).has_value();
      if (!monomial.empty() && (known || coefficient % extent == 0))
        outer = outer + Polynomial::term(monomial, nearest ? nearestQuotient(coefficient, extent)
                                                           : coefficient / extent);
    }
    const Index rest{index.value - outer * extent, index.statement};
    const std::optional<int64_t> least = lowest(rest);
    const int64_t constant = rest.value.constant();
    const int64_t carry = least || constant >= 0
                              ? divideFloorSigned(least.value_or(constant), extent)
                              : nearestQuotient(constant, extent);
    const Polynomial inner = rest.value - carry * extent;
    if (const Split split{outer + carry, inner, fit({inner, index.statement}, extent)};
        !nearest || split.fit > best.fit)
      best = split;
    if (best.fit == Fit::Always)
      break;
  }
  return best;
}

Split RowFinder::split(const Index& index, const Polynomial& extent) {
  if (extent.isConstant())
    return splitByConstant(index, extent.constant());
  const Polynomial quotient = index.value.quotient(extent);
  Split best;
  for (const int carry : {0, -1, 1}) {
    const Polynomial inner = index.value - (quotient + carry) * extent;
    if (const Split split{quotient + carry, inner, fit({inner, index.statement}, extent)};
        carry == 0 || split.fit > best.fit)
      best = split;
    if (best.fit == Fit::Always)
      break;
  }
  return best;
}

std::vector<Polynomial> RowFinder::candidates(const std::vector<Index>& indices,
                                              bool constants) const {
  std::vector<Polynomial> strides;
  std::vector<Polynomial> factors;
  const auto add = [](std::vector<Polynomial>& list, const Polynomial& extent) {
    if (!is_contained(list, extent))
      list.push_back(extent);
  };
  for (const Index& index : indices)
    for (const int symbol : index.value.symbols()) {
      Polynomial stride = index.value.coefficientOf(symbol);
      if (spaces_.isParameter(symbol)) {
        if (!stride.isConstant())
          add(factors, Polynomial::term({symbol}));
      } else if (stride.isConstant()) {
        if (constants && stride.content() > 1 && index.value.symbols().size() > 1)
          add(strides, stride.content());
      } else if (stride.degree() == 1 &&
                 all_of(stride.symbols(), [&](int part) { return spaces_.isParameter(part); })) {
        stride = stride.terms().rbegin()->second < 0 ? stride * -1 : stride;
        add(strides, *stride.dividedBy(stride.content()));
        add(strides, stride);
      }
    }
  std::ranges::sort(strides, {}, [](const Polynomial& stride) {
    return std::tuple(stride.isConstant(), stride.content(), stride.terms());
  });
  for (const Polynomial& factor : reverse(factors))
    add(strides, factor);
  return strides;
}

std::optional<Polynomial> RowFinder::bestExtent(const std::vector<Index>& indices, bool constants) {
  std::optional<Polynomial> best;
  std::pair<int, int> bestScore;
  for (const Polynomial& extent : candidates(indices, constants)) {
    std::pair<int, int> score; // accesses that fit, and those that always do
    Fit worst = Fit::Always;
    bool varies = false;
    for (const Index& index : indices) {
      const Split parts = split(index, extent);
      worst = std::min(worst, parts.fit);
      varies = varies || !parts.inner.isConstant();
      score.first +=
          parts.fit >= Fit::Assumed || (parts.fit == Fit::Unknown && parts.inner.degree() == 1);
      score.second += parts.fit == Fit::Always;
    }
    // With a constant stride the linear subscript is exact, so rows must be worth their assumption.
    if (extent.isConstant() &&
        (!varies || worst < (extent.constant() < shortestAssumedRow ? Fit::Always : Fit::Assumed)))
      continue;
    if (score > bestScore) {
      best = extent;
      bestScore = score;
    }
  }
  return best;
}

Dimensions RowFinder::recover(const std::vector<Index>& indices, bool constants) {
  constexpr size_t mostDimensions = 8;
  Dimensions found{
      {}, std::vector<std::vector<Polynomial>>(indices.size()), std::vector<bool>(indices.size())};
  std::vector<Index> outer = indices;
  while (found.extents.size() + 1 < mostDimensions) {
    const std::optional<Polynomial> extent = bestExtent(outer, constants);
    if (!extent)
      break;
    found.extents.insert(found.extents.begin(), *extent);
    for (auto [position, index] : enumerate(outer)) {
      const Split parts = split(index, *extent);
      found.subscripts[position].insert(found.subscripts[position].begin(), parts.inner);
      // Of a declared array, C keeps a subscript that is plain data in its row.
      const bool trusted = !constants && parts.fit == Fit::Unknown && parts.inner.degree() == 1 &&
                           parts.inner.terms().size() == 1;
      if (parts.fit < Fit::Assumed && !trusted)
        found.scattered[position] = true;
      index.value = parts.outer;
    }
  }
  for (const auto [position, index] : enumerate(outer))
    found.subscripts[position].insert(found.subscripts[position].begin(), index.value);
  return found;
}

} // namespace espalier::ir
