#include "core/model/program.h"

#include "core/model/error.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <algorithm>
#include <cctype>

namespace espalier {
namespace {

template <typename Item>
const Item* findNamed(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

bool isWritten(const Program& program, const Array& array) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access& access) {
      return access.writes() && access.array == array.name;
    });
  });
}

} // namespace

std::string Array::elementCode(const std::vector<std::string>& subscripts) const {
  std::string code;
  for (std::size_t at = 0; at < element.size(); ++at) {
    if (element[at] != '$' || std::isdigit(static_cast<unsigned char>(element[at + 1])) == 0) {
      code += element[at];
      continue;
    }
    std::size_t digits = 0;
    const std::string& subscript = subscripts.at(std::stoul(element.substr(at + 1), &digits));
    const char before = at == 0 ? ' ' : element[at - 1];
    at += digits;
    const bool enclosed =
        (before == '[' && element[at + 1] == ']') || (before == '(' && element[at + 1] == ')');
    const bool bare = enclosed || subscript.find_first_of(" -") == std::string::npos;
    code += bare ? subscript : "(" + subscript + ")";
  }
  return code;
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

std::vector<std::pair<const Array*, const Array*>> Program::possibleOverlaps() const {
  std::vector<std::pair<const Array*, bool>> reachable;
  for (const Array& array : arrays)
    if ((array.pointer || array.exposed) && !array.temporary)
      reachable.emplace_back(&array, isWritten(*this, array));
  // Fields of one array of structs interleave, yet never meet.
  const auto base = [](const Array& array) {
    return array.element.substr(0, array.element.find('$'));
  };
  std::vector<std::pair<const Array*, const Array*>> pairs;
  for (std::size_t i = 0; i < reachable.size(); ++i) {
    for (std::size_t j = i + 1; j < reachable.size(); ++j) {
      const auto [first, firstWritten] = reachable[i];
      const auto [second, secondWritten] = reachable[j];
      if ((first->pointer || second->pointer) && (firstWritten || secondWritten) &&
          base(*first) != base(*second))
        pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

} // namespace espalier
