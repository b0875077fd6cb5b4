#include "core/model/assumptions.h"

#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace espalier {
namespace {

/// The elements of `space` whose subscript at this position is within its extent, if that is known.
isl::set withinRow(const Array& array, const isl::space& space, int position) {
  if (!array.extents[position])
    return space.universe_set();
  const isl::pw_aff subscript = dimension(space, position);
  return subscript.ge_set(space.zero_aff_on_domain())
      .intersect(subscript.lt_set(array.extents[position]->insert_domain(space)));
}

isl::set withinRows(const Array& array, const isl::space& space) {
  isl::set inside = space.universe_set();
  for (int position = 1; position < array.rank(); ++position)
    inside = inside.intersect(withinRow(array, space, position));
  return inside;
}

/// The range, or a superset if it has many remainders, whose exact projection takes isl minutes.
isl::set elementsTouched(const isl::map& relation) {
  constexpr int mostDivisions = 2;
  bool many = false;
  relation.foreach_basic_map([&](const isl::basic_map& part) {
    many = many || isl_basic_map_dim(part.get(), isl_dim_div) > mostDivisions;
  });
  return many
             ? isl::manage(isl_set_remove_divs(isl_map_range(isl_map_remove_divs(relation.copy()))))
             : relation.range();
}

/// The parameter values for which the access stays in its rows, simplified by that it happens.
isl::set keepInRows(const Array& array, Access& access, const isl::set& context) {
  const isl::set inside = withinRows(array, access.relation.space().range());
  // What a condition or an index array rules out cannot be known; C forbids it for nested arrays.
  if ((!access.exact || access.conditional) && array.layout != Layout::Flattened) {
    access.relation = access.relation.intersect_range(inside);
    return anyParameters();
  }
  // In a flattened array any element is in some row, but a subscript that is known must fit.
  for (int position = 1; !access.exact && position < array.rank(); ++position)
    if (!outputDimension(access.relation, position).is_single_valued())
      access.relation = access.relation.intersect_range(withinRow(array, inside.space(), position));
  const isl::set touched = elementsTouched(access.relation).intersect_params(context);
  const isl::set leaves = touched.subtract(inside).params();
  if (leaves.is_empty())
    return anyParameters();
  const isl::set stays = touched.params().subtract(leaves);
  if (!stays.is_empty())
    return stays.coalesce().gist(touched.params());
  access.relation = allPairs(access.relation.domain(), inside);
  if (access.exact)
    access.obscure = "it leaves its row";
  access.exact = false;
  if (access.writes())
    access.kind = AccessKind::MayWrite;
  return anyParameters();
}

void assumeNoOverlap(Program& program) {
  std::vector<std::string> labels;
  for (const auto& [first, second] : program.possibleOverlaps())
    for (const Array* array : {first, second})
      if (std::ranges::count(labels, array->label) == 0)
        labels.push_back(array->label);
  if (labels.size() < 2)
    return;
  const std::string last = labels.back();
  labels.pop_back();
  addAssumption(program, {.text = fmt::format("{} and {} do not overlap in memory",
                                              fmt::join(labels, ", "), last)});
}

} // namespace

void addAssumption(Program& program, const Assumption& assumption) {
  program.assumptions.push_back(assumption);
  if (!assumption.condition)
    return;
  program.context = program.context.intersect(*assumption.condition).coalesce();
  if (!assumption.tested)
    program.known = program.known.intersect(*assumption.condition).coalesce();
}

void addArrayAssumptions(Program& program) {
  assumeNoOverlap(program);
  const isl::set given = program.context;
  for (const Array& array : program.arrays) {
    if (array.rank() < 2)
      continue;
    isl::set condition = anyParameters();
    for (Statement& statement : program.statements)
      for (Access& access : statement.accesses)
        if (access.array == array.name)
          condition = condition.intersect(keepInRows(array, access, given)).coalesce();
    if (isUniverse(condition))
      continue;
    const std::string what =
        array.layout == Layout::Flattened
            ? fmt::format("the rows of {} do not overlap", array.label)
            : fmt::format("the inner subscripts of {} stay in bounds", array.label);
    addAssumption(program, {fmt::format("{}: {}", what, conditionText(condition)), condition});
  }
}

} // namespace espalier
