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
  if (!array.pointer || (!own.empty() && own == others))
    return false;
  const bool restricted = !other.pointer && !others.empty();
  return other.pointer || other.exposed || (restricted && array.derived);
}

} // namespace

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

bool Program::writes(const Array& array) const {
  return std::ranges::any_of(statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access& access) {
      return access.writes() && access.array == array.name;
    });
  });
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
