// The layout of an array that a step made. Every access to it is generated from its relation, so
// any layout is right in any order.

#include "core/steps/steps.h"
#include "core/steps/storage.h"

#include <numeric>

namespace espalier {
namespace {

constexpr long mostPadding = 1024;

State transpose(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const std::string aim = "transpose " + array.label;
  requireBuffer(*state.program, array, aim);
  std::vector<long> order;
  while (arguments.more())
    order.push_back(arguments.integer());
  std::vector<long> present(array.rank());
  std::iota(present.begin(), present.end(), 0);
  if (order.empty())
    order.assign(present.rbegin(), present.rend());
  if (array.rank() < 2)
    throw NotApplicable(fmt::format("cannot {}: it has fewer than two dimensions", aim));
  if (!std::ranges::is_permutation(order, present))
    throw NotApplicable(fmt::format("cannot {}: name each of its dimensions, 0 to {}, once", aim,
                                    array.rank() - 1));
  const auto program = std::make_shared<Program>(*state.program);
  Array& changed = *std::ranges::find(program->arrays, array.name, &Array::name);
  const isl::space elements = program->footprint(array).space();
  isl::map moved = toNothing(elements.universe_set());
  for (std::size_t position = 0; position < order.size(); ++position) {
    changed.extents[position] = array.extents[order[position]];
    moved = joinRanges(moved, dimension(elements, static_cast<int>(order[position])).as_map());
  }
  moved = isl::manage(isl_map_set_tuple_name(moved.release(), isl_dim_out, array.name.c_str()));
  for (Statement& statement : program->statements)
    for (Access& access : statement.accesses)
      if (access.array == array.name)
        access.relation = access.relation.apply_range(moved);
  return {program, state.tree};
}

State pad(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const long count = arguments.integer();
  const std::string aim = "pad " + array.label;
  requireBuffer(*state.program, array, aim);
  if (array.rank() < 2)
    throw NotApplicable(fmt::format("cannot {}: it has no rows", aim));
  const auto program = std::make_shared<Program>(*state.program);
  std::ranges::find(program->arrays, array.name, &Array::name)->extents.back() =
      array.extents.back()->add_constant(count);
  return {program, state.tree};
}

} // namespace

decltype(Step::propose) onBuffer(const std::string& defaults) {
  return [defaults](const State& state, const Selection&) -> Proposal {
    for (const Array& array : state.program->arrays | std::views::reverse)
      if (isBuffer(*state.program, array) && array.rank() > 0)
        return {.editable = array.name + (defaults.empty() ? "" : " " + defaults)};
    throw NotApplicable("no step has made a buffer yet");
  };
}

StepList bufferSteps() {
  return {{{"transpose",
            {arg::array(), arg::integer("dimensions", "DIMENSION", "a dimension", 0).anyNumber()},
            "Storage",
            "Puts the dimensions of a buffer that a step made in this order, counting from 0; by "
            "default, in reverse."},
           transpose,
           onBuffer()},
          {{"pad",
            {arg::array(), arg::integer("count", "COUNT", "the count", 1, mostPadding)},
            "Storage",
            "Makes each row of a buffer that a step made COUNT elements longer, so that its rows "
            "do not compete for the same lines of the cache."},
           pad,
           onBuffer("8")}};
}

} // namespace espalier
