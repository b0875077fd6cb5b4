#include "core/model/program.h"

#include "core/model/error.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <algorithm>

namespace espalier {
namespace {

template <typename Item>
const Item* findNamed(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

/// Whether a pointer on the way to `array` can lead into `other`. Fields of one array of structs
/// interleave, yet never meet.
bool mayReach(const Array& array, const Array& other) {
  const std::vector<Expr> own = pointersOn(array.element);
  const std::vector<Expr> others = pointersOn(other.element);
  if (!array.pointer || other.owned || (!own.empty() && own == others))
    return false;
  const bool restricted = !other.pointer && !others.empty();
  return other.pointer || other.exposed || (restricted && array.derived);
}

} // namespace

isl::set Statement::typicalDomain() const {
  constexpr long iterations = 8;
  isl::set instances = domain;
  for (const DataBound& bound : bounds) {
    const isl::pw_aff progress =
        dimension(domain.space(), bound.iterator).scale(bound.step > 0 ? 1 : -1);
    const isl::pw_aff zero = domain.space().zero_aff_on_domain();
    const long length = iterations * std::abs(bound.step);
    // Without an affine start, the iterator runs between 0 and the length.
    if (bound.kind == DataBound::Kind::Start) {
      instances =
          instances.intersect(progress.ge_set(zero.add_constant(bound.step > 0 ? 0 : 1 - length)));
      continue;
    }
    const isl::map along = splitAt(leading(instances, bound.iterator + 1), bound.iterator);
    const isl::map directed = bound.step > 0 ? along : isl::manage(isl_map_neg(along.copy()));
    if (isl_set_dim_has_upper_bound(directed.wrap().flatten().get(), isl_dim_set, bound.iterator) ==
        isl_bool_true)
      continue;
    const isl::map outer =
        isl::manage(isl_map_project_out(instances.identity().release(), isl_dim_out, bound.iterator,
                                        domain.tuple_dim() - bound.iterator));
    const isl::pw_aff first = outer.apply_range(directed.lexmin()).as_pw_multi_aff().at(0);
    instances = instances.intersect(progress.lt_set(first.add_constant(length)));
  }
  return instances.coalesce();
}

const Array& Program::array(const std::string& name) const {
  if (const Array* found = findNamed(arrays, name))
    return *found;
  throw Error("there is no array " + name);
}

const Array* Program::findArray(const std::string& name) const {
  if (const Array* found = findNamed(arrays, name))
    return found;
  const auto found = std::ranges::find(arrays, name, &Array::label);
  return found == arrays.end() ? nullptr : &*found;
}

const Statement* Program::findStatement(const std::string& name) const {
  return findNamed(statements, name);
}

int Program::indexOf(const isl::space& space) const {
  const char* tuple = isl_space_get_tuple_name(space.get(), isl_dim_set);
  for (int index = 0; const Statement& statement : statements) {
    // Equal names share one identifier, and so one string.
    if (isl_set_get_tuple_name(statement.domain.get()) == tuple &&
        isl_space_has_equal_tuples(statement.domain.space().get(), space.get()) == isl_bool_true)
      return index;
    ++index;
  }
  return -1;
}

std::vector<const Statement*> Program::statementsIn(const isl::union_set& instances) const {
  std::vector<const Statement*> found;
  for (const isl::set& set : setsOf(instances))
    if (const int index = indexOf(set.space()); index >= 0 && !set.is_empty())
      found.push_back(&statements[index]);
  std::ranges::sort(found, std::less<>());
  return found;
}

isl::set Program::footprint(const Array& array, bool writesOnly) const {
  const isl::id tuple = idNamed(array.name);
  isl::set elements =
      isl::set::empty(isl::space::unit(islContext()).add_named_tuple(tuple, array.rank()));
  for (const Statement& statement : statements)
    for (const Access& access : statement.accesses)
      if (access.array == array.name && (access.writes() || !writesOnly))
        elements = elements.unite(access.relation.range());
  return elements.coalesce();
}

bool Statement::writes(const std::string& array) const {
  return std::ranges::any_of(
      accesses, [&](const Access& access) { return access.writes() && access.array == array; });
}

bool Program::writes(const Array& array) const {
  return std::ranges::any_of(
      statements, [&](const Statement& statement) { return statement.writes(array.name); });
}

bool Program::escapes(const Array& array) const {
  return !array.temporary && !array.owned && (array.exposed || !pointersOn(array.element).empty());
}

std::vector<std::pair<const Array*, const Array*>> Program::possibleOverlaps() const {
  std::vector<std::pair<const Array*, bool>> outside;
  for (const Array& array : arrays)
    if (!array.temporary)
      outside.emplace_back(&array, writes(array));
  std::vector<std::pair<const Array*, const Array*>> pairs;
  for (std::size_t i = 0; i < outside.size(); ++i) {
    for (std::size_t j = i + 1; j < outside.size(); ++j) {
      const auto [first, firstWritten] = outside[i];
      const auto [second, secondWritten] = outside[j];
      if ((firstWritten || secondWritten) &&
          (mayReach(*first, *second) || mayReach(*second, *first)))
        pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

} // namespace espalier
