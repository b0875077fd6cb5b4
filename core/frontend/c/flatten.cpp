#include "core/frontend/c/flatten.h"

namespace espalier::c {
namespace {

using Factors = std::vector<isl::pw_aff>;

/// Takes one factor that equals `wanted` out. False if there is none.
bool remove(Factors& factors, const isl::pw_aff& wanted) {
  const auto found =
      llvm::find_if(factors, [&](const isl::pw_aff& own) { return equal(own, wanted); });
  if (found == factors.end())
    return false;
  factors.erase(found);
  return true;
}

std::set<isl_id*> identities(const std::vector<isl::id>& symbols) {
  std::set<isl_id*> found;
  for (const isl::id& id : symbols)
    found.insert(id.get());
  return found;
}

/// In `k * n` with k fixed, the row length is the factor that also bounds a loop.
std::optional<isl::pw_aff> guessExtent(const std::vector<Subscript>& subscripts) {
  for (const auto& [value, where] : subscripts) {
    for (const Term& term : value) {
      if (term.strides.size() != 1)
        continue;
      const auto bounds = [&](const isl::pw_aff& factor) {
        return std::ranges::includes(identities(symbolsIn(where)), identities(symbolsIn(factor)));
      };
      return !bounds(term.strides[0]) && !term.factor.is_cst() && bounds(term.factor)
                 ? term.factor
                 : term.strides[0];
    }
  }
  return std::nullopt;
}

/// The extents, innermost first, such that each stride is the product of the first few.
std::optional<Factors> findExtents(const std::vector<Subscript>& subscripts) {
  std::vector<Factors> strides;
  for (const Subscript& subscript : subscripts)
    for (const Term& term : subscript.value)
      if (!term.strides.empty() && varies(term.factor))
        strides.push_back(term.strides);
  std::ranges::sort(strides, {}, &Factors::size);
  Factors extents;
  for (Factors stride : strides) {
    for (const isl::pw_aff& extent : extents)
      if (!remove(stride, extent))
        return std::nullopt;
    if (stride.size() > 1)
      return std::nullopt;
    llvm::append_range(extents, stride);
  }
  if (const auto guess = extents.empty() ? guessExtent(subscripts) : std::nullopt)
    extents.push_back(*guess);

  return !extents.empty() && llvm::all_of(extents, isLinear) ? std::optional(extents)
                                                             : std::nullopt;
}

/// The subscript's value in each dimension, innermost first.
std::optional<Factors> distribute(const Polynomial& subscript, const Factors& extents) {
  Factors values(extents.size() + 1, constant(0));
  for (const Term& term : subscript) {
    Factors factors = term.strides;
    factors.push_back(term.factor);
    size_t level = 0;
    while (factors.size() > 1 && level < extents.size() && remove(factors, extents[level]))
      ++level;
    if (factors.size() > 1)
      return std::nullopt;
    values[level] = values[level].add(factors[0]);
  }
  return values;
}

/// The parameter values at which the code runs, with each size large if it can be.
isl::set typicalSizes(const isl::set& where, const isl::pw_aff& value, const isl::pw_aff& extent) {
  constexpr long large = 8;
  isl::set sizes = overParameters(where);
  for (const isl::id& id : symbolsIn(overParameters(where.intersect(within(value, extent)))))
    if (const isl::set more = sizes.intersect(symbol(id).ge_set(constant(large))); !more.is_empty())
      sizes = more;
  return sizes.intersect(extent.ge_set(constant(large)));
}

isl::set leavesRow(const isl::set& where, const isl::pw_aff& value, const isl::pw_aff& extent) {
  return overParameters(where.subtract(within(value, extent)));
}

/// Moves whole rows from a column into the row, as in `i * n + n - 1 - j` or `i * n + j + 1`.
bool carry(isl::pw_aff& column, isl::pw_aff& row, const isl::pw_aff& extent,
           const isl::set& where) {
  if (where.is_empty())
    return true;
  const isl::pw_aff nearest = choose(column.lt_set(constant(0)), constant(-1),
                                     choose(column.ge_set(extent), constant(1), constant(0)));
  for (const isl::pw_aff& rows :
       {constant(0), constant(1), constant(-1), constant(2), constant(-2), constant(3), nearest}) {
    const isl::pw_aff rest = column.sub(rows.mul(extent));
    if (!typicalSizes(where, rest, extent).is_subset(leavesRow(where, rest, extent))) {
      column = rest;
      row = row.add(rows);
      return true;
    }
  }
  return false;
}

/// Whether a subscript without strides has a bound of its own, as in a sweep over all the rows.
bool sweepsRows(const std::vector<Subscript>& subscripts, const Unflattened& shape) {
  std::set<isl_id*> ofRows = identities(symbolsIn(shape.extents.back()));
  std::set<isl_id*> ofSweeps;
  for (const auto [subscript, values] : llvm::zip(subscripts, shape.values)) {
    const isl::set leaves = leavesRow(subscript.where, values.back(), shape.extents.back());
    (affineValue(subscript.value) ? ofSweeps : ofRows)
        .merge(identities(symbolsIn(leaves.gist(overParameters(subscript.where)))));
  }
  return !std::ranges::includes(ofRows, ofSweeps);
}

} // namespace

std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts) {
  const std::optional<Factors> extents = findExtents(subscripts);
  if (!extents)
    return std::nullopt;
  Unflattened shape{{extents->rbegin(), extents->rend()}};
  for (const auto& [subscript, where] : subscripts) {
    std::optional<Factors> values = distribute(subscript, *extents);
    if (!values)
      return std::nullopt;
    for (size_t level = 0; level < extents->size(); ++level)
      if (!carry((*values)[level], (*values)[level + 1], (*extents)[level], where))
        return std::nullopt;
    shape.values.emplace_back(values->rbegin(), values->rend());
  }
  return sweepsRows(subscripts, shape) ? std::nullopt : std::optional(shape);
}

} // namespace espalier::c
