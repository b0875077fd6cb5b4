#include "core/frontend/delinearize.h"

#include <isl/ilp.h>
#include <isl/set.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <numeric>

namespace espalier {
namespace {

/// A smaller constant stride is more likely a step than a row, unless the subscripts prove it.
constexpr int64_t shortestAssumedRow = 16;
/// A row that holds its subscripts only for sizes below this is an accident.
constexpr int largeSize = 8;

int64_t nearestQuotient(int64_t value, int64_t divisor) {
  return llvm::divideFloorSigned(value + (divisor - 1) / 2, divisor);
}

} // namespace

std::optional<isl::set> Delinearizer::leaves(const Index& index, const Polynomial& extent) {
  const std::optional<isl::pw_aff> value = values_.affine(index.value, index.statement);
  if (!value)
    return {};
  const isl::set outside = value->lt_set(*values_.affine(0, index.statement))
                               .unite(value->ge_set(*values_.affine(extent, index.statement)));
  return values_.parameterValues(outside.intersect(values_.domain(index.statement)));
}

/// The parameter values for which the index is evaluated, with the extent and each parameter that
/// matters large if it can be.
isl::set Delinearizer::largeSizes(const Index& index, const Polynomial& extent,
                                  const isl::set& leaving) {
  const isl::set wide =
      values_.affine(extent, index.statement)->ge_set(*values_.affine(largeSize, index.statement));
  isl::set sizes =
      values_.parameterValues(values_.domain(index.statement)).align_params(leaving.get_space());
  const isl::set domain = values_.domain(index.statement).align_params(leaving.get_space());
  for (int at = 0; at < isl_set_dim(leaving.get(), isl_dim_param); ++at)
    if (isl_set_involves_dims(leaving.get(), isl_dim_param, at, 1) == isl_bool_true &&
        (!values_.hasLowerBounds() ||
         isl_set_involves_dims(domain.get(), isl_dim_param, at, 1) == isl_bool_true))
      if (const isl::set more = sizes.lower_bound_si(isl::dim::param, at, largeSize);
          !more.is_empty())
        sizes = more;
  const isl::set widest = sizes.intersect(values_.parameterValues(wide));
  return widest.is_empty() ? sizes : widest;
}

Fit Delinearizer::fit(const Index& index, const Polynomial& extent) {
  if (index.value.isConstant() && extent.isConstant())
    return 0 <= index.value.constant() && index.value.constant() < extent.constant() ? Fit::Always
                                                                                     : Fit::Never;
  const std::optional<isl::set> leaving = leaves(index, extent);
  if (!leaving)
    return Fit::Unknown;
  if (leaving->is_empty())
    return Fit::Always;
  const isl::set running = values_.parameterValues(values_.domain(index.statement));
  // An assumption that pins a parameter to one value leaves nothing worth exploring.
  if (roomIn(running, running.subtract(*leaving)) < least_)
    return Fit::Never;
  return !extent.isConstant() && largeSizes(index, extent, *leaving).is_subset(*leaving)
             ? Fit::Never
             : Fit::Assumed;
}

void Delinearizer::require(const Index& index, const Polynomial& extent,
                           std::vector<RowAssumption>& needs) {
  if (const std::optional<isl::set> leaving = leaves(index, extent);
      leaving && !leaving->is_empty())
    needs.push_back(
        {values_.parameterValues(values_.domain(index.statement)), leaving->coalesce()});
}

std::optional<int64_t> Delinearizer::lowest(const Index& index) {
  if (index.value.isConstant())
    return index.value.constant();
  const std::optional<isl::pw_aff> value = values_.affine(index.value, index.statement);
  if (!value)
    return {};
  const isl::set values =
      isl::map::from_pw_aff(value->intersect_domain(values_.domain(index.statement))).range();
  const isl::val least = isl::manage(isl_set_dim_min_val(values.copy(), 0));
  const bool small = least.is_int() && least.abs().lt(isl::val(least.ctx(), INT64_MAX));
  return small ? std::optional(least.get_num_si()) : std::nullopt;
}

Split Delinearizer::splitByConstant(const Index& index, int64_t extent, Rounding rounding) {
  Split best;
  // A[i][i] and A[i][n - 1 - i] have strides just above and just below the extent.
  for (const bool nearest : {false, true}) {
    Polynomial outer;
    for (const auto& [monomial, coefficient] : index.value.terms()) {
      const bool known = values_.affine(Polynomial::term(monomial), index.statement).has_value();
      if (!monomial.empty() && (known || coefficient % extent == 0))
        outer = outer + Polynomial::term(monomial, nearest ? nearestQuotient(coefficient, extent)
                                                           : coefficient / extent);
    }
    const Index rest{index.value - outer * extent, index.statement};
    const std::optional<int64_t> least = lowest(rest);
    const int64_t constant = rest.value.constant();
    const int64_t carry = least || (constant >= 0 && rounding == Rounding::Down)
                              ? llvm::divideFloorSigned(least.value_or(constant), extent)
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

/// Moves a column that lies before or after its row into the row next to it.
std::optional<Split> Delinearizer::splitPiecewise(const Index& index, const Split& plain,
                                                  const Polynomial& extent) {
  const auto valueOf = [&](const Polynomial& value) {
    return *values_.affine(value, index.statement);
  };
  const isl::set before = valueOf(plain.inner).lt_set(valueOf(0));
  const isl::set after = valueOf(plain.inner).ge_set(valueOf(extent)).subtract(before);
  const std::optional<Polynomial> carry =
      values_.symbolFor(after.indicator_function().sub(before.indicator_function()).coalesce());
  if (!carry)
    return {};
  const Polynomial inner = plain.inner - *carry * extent;
  return Split{plain.outer + *carry, inner, fit({inner, index.statement}, extent), true};
}

Split Delinearizer::split(const Index& index, const Polynomial& extent, Rounding rounding) {
  if (extent.isConstant())
    return splitByConstant(index, extent.constant(), rounding);
  const Polynomial quotient = index.value.quotient(extent);
  Split best;
  for (const int carry : {0, -1, 1, -2, 2}) {
    const Polynomial inner = index.value - (quotient + carry) * extent;
    if (const Split split{quotient + carry, inner, fit({inner, index.statement}, extent)};
        carry == 0 || split.fit > best.fit)
      best = split;
    if (best.fit == Fit::Always || best.fit == Fit::Unknown)
      return best;
  }
  // The quotient takes a whole row out of `n - j`, so the column may lie one row further back.
  for (const int carry : {0, -1})
    if (best.fit == Fit::Never)
      if (const auto split = splitPiecewise(
              index, {quotient + carry, index.value - (quotient + carry) * extent}, extent);
          split && split->fit > best.fit)
        best = *split;
  return best;
}

Delinearizer::Rows Delinearizer::splitAll(const std::vector<Index>& indices,
                                          const Polynomial& extent, Rounding rounding) {
  Rows rows{extent};
  for (const Index& index : indices)
    if (const Split& parts = rows.splits.emplace_back(split(index, extent, rounding));
        parts.fit == Fit::Assumed)
      require({parts.inner, index.statement}, extent, rows.needs);
  rows.room = assumed_.roomWith(rows.needs);
  return rows;
}

/// Split by w, `(y * w + x) * 3 + c` is [3y][3x + c], and would need 3x < w. It uses only every
/// third row and all of each three columns, which shows that there are three channels in rows of
/// 3w.
int64_t Delinearizer::channelsOf(const Rows& rows) const {
  int64_t channels = 0;
  for (const Split& parts : rows.splits)
    channels = std::gcd(channels, parts.outer.content());
  if (channels < 2 || rows.extent.isConstant())
    return 1;
  bool stepsOverPixels = false;
  bool mixesChannels = false;
  for (const Split& parts : rows.splits) {
    mixesChannels |= (parts.inner - rows.splits.front().inner).constant() % channels != 0;
    for (const int symbol : parts.inner.symbols())
      if (!values_.isParameter(symbol))
        (parts.inner.coefficientOf(symbol).content() % channels == 0 ? stepsOverPixels
                                                                     : mixesChannels) = true;
  }
  return stepsOverPixels && mixesChannels ? channels : 1;
}

std::vector<Polynomial> Delinearizer::candidates(const std::vector<Index>& indices,
                                                 const RowHints& hints) const {
  std::vector<Polynomial> strides;
  std::vector<Polynomial> factors;
  const auto add = [](std::vector<Polynomial>& list, const Polynomial& extent) {
    if (!llvm::is_contained(list, extent))
      list.push_back(extent);
  };
  const auto isSize = [&](const Polynomial& stride) {
    return stride.degree() == 1 && std::ranges::all_of(stride.symbols(), [&](int part) {
             return values_.isParameter(part);
           });
  };
  for (const Index& index : indices)
    for (const int symbol : index.value.symbols()) {
      Polynomial stride = index.value.coefficientOf(symbol);
      if (values_.isParameter(symbol)) {
        if (!stride.isConstant())
          add(factors, Polynomial::term({symbol}));
      } else if (stride.isConstant()) {
        if (hints.constants && stride.content() > 1 && index.value.symbols().size() > 1)
          add(strides, stride.content());
      } else if (isSize(stride)) {
        stride = stride.terms().rbegin()->second < 0 ? stride * -1 : stride;
        add(strides, *stride.dividedBy(stride.content()));
        add(strides, stride);
      }
    }
  std::ranges::sort(strides, {}, [](const Polynomial& stride) {
    return std::tuple(stride.isConstant(), stride.content(), stride.terms());
  });
  // A written stride counts only where it multiplies something in these very offsets.
  const auto multiplies = [&](const Polynomial& stride) {
    return llvm::is_contained(factors, Polynomial::term({*stride.symbols().begin()}));
  };
  std::vector<Polynomial> all;
  for (const Polynomial& stride : hints.written)
    if (isSize(stride) && multiplies(stride))
      add(all, stride);
  for (const Polynomial& stride : strides)
    add(all, stride);
  for (const Polynomial& factor : llvm::reverse(factors))
    add(all, factor);
  return all;
}

std::optional<Delinearizer::Rows> Delinearizer::bestRows(const std::vector<Index>& indices,
                                                         const RowHints& hints) {
  std::optional<Rows> best;
  std::tuple<int, int, bool, int> bestScore;
  for (const Polynomial& extent : candidates(indices, hints)) {
    Rows rows = splitAll(indices, extent, Rounding::Down);
    if (rows.room != Room::Free && extent.isConstant())
      if (Rows other = splitAll(indices, extent, Rounding::Nearest); other.room > rows.room)
        rows = std::move(other);
    int fitting = 0;
    int piecewise = 0;
    int certain = 0;
    Fit worst = Fit::Always;
    bool varies = false;
    for (const Split& parts : rows.splits) {
      worst = std::min(worst, parts.fit);
      varies = varies || !parts.inner.isConstant();
      fitting +=
          parts.fit >= Fit::Assumed || (parts.fit == Fit::Unknown && parts.inner.degree() == 1);
      piecewise += parts.piecewise;
      certain += parts.fit == Fit::Always;
    }
    // With a constant stride the linear subscript is exact, so rows must be worth their assumption.
    if (extent.isConstant() &&
        (!varies || worst < (extent.constant() < shortestAssumedRow ? Fit::Always : Fit::Assumed)))
      continue;
    const std::tuple score(fitting, -piecewise, llvm::is_contained(hints.written, extent), certain);
    if (fitting > 0 && rows.room != Room::None && score > bestScore) {
      best = std::move(rows);
      bestScore = score;
    }
  }
  if (const int64_t channels = best && !best->needs.empty() ? channelsOf(*best) : 1; channels > 1)
    return splitAll(indices, best->extent * channels, Rounding::Down);
  return best;
}

Dimensions Delinearizer::recover(const std::vector<Index>& indices, const RowHints& hints) {
  constexpr size_t mostDimensions = 8;
  Dimensions found{
      {}, std::vector<std::vector<Polynomial>>(indices.size()), std::vector<bool>(indices.size())};
  std::vector<Index> outer = indices;
  while (found.extents.size() + 1 < mostDimensions) {
    const std::optional<Rows> rows = bestRows(outer, hints);
    if (!rows)
      break;
    assumed_.add(rows->needs);
    found.extents.insert(found.extents.begin(), rows->extent);
    for (auto [position, index] : llvm::enumerate(outer)) {
      const Split& parts = rows->splits[position];
      found.subscripts[position].insert(found.subscripts[position].begin(), parts.inner);
      // Of a declared array, C keeps a subscript that is plain data in its row.
      const bool trusted = !hints.constants && parts.fit == Fit::Unknown &&
                           parts.inner.degree() == 1 && parts.inner.terms().size() == 1;
      if (parts.fit < Fit::Assumed && !trusted)
        found.scattered[position] = true;
      index.value = parts.outer;
    }
  }
  for (const auto [position, index] : llvm::enumerate(outer))
    found.subscripts[position].insert(found.subscripts[position].begin(), index.value);
  return found;
}

} // namespace espalier
