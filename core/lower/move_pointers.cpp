#include "core/lower/passes.h"
#include "core/model/check.h"

#include <algorithm>
#include <utility>

namespace espalier {

void movePointers(Lowering& lowering, Lowered& code) {
  const RegionDescription& region = *lowering.program.region;
  struct Move {
    Expr pointer;
    Expr value;
    std::vector<Expr> conditions;
  };
  std::vector<Move> moves;
  for (std::size_t at = 0; at < region.finalValues.size(); ++at) {
    const FinalValueDescription& last = region.finalValues[at];
    const auto variable = std::ranges::find(region.variables, last.variable, &Variable::name);
    ensure(variable != region.variables.end(), "a final value belongs to a variable of the region");
    const isl::set where = lowering.program.finalValues.at(at).value.domain().params();
    if (!last.code || where.is_disjoint(lowering.program.context))
      continue;
    if (const Expr& value = *last.code; value.kind == Expr::Kind::Assign)
      moves.push_back({value[0], value[1], lowering.parameters.conditions(where)});
    else if (variable->type.isPointer())
      moves.push_back({build::variable(variable->name, variable->type), value,
                       lowering.parameters.conditions(where)});
  }

  // Each value is in terms of the pointers as they were, so all are computed before any is stored.
  const bool alike = std::ranges::all_of(
      moves, [&](const Move& move) { return move.conditions == moves.front().conditions; });
  code::Block values;
  code::Block stores;
  for (Move& move : moves) {
    for (auto condition = move.conditions.rbegin(); !alike && condition != move.conditions.rend();
         ++condition)
      move.value = build::select(*condition, move.value, move.pointer);
    if (&move != &moves.back()) {
      const Expr kept = build::variable(lowering.freshName(move.pointer.text + "_after"),
                                        Type::pointerTo(move.pointer.type.target()));
      values.push_back({code::Declare{kept, std::exchange(move.value, kept)}});
    }
    stores.insert(stores.begin(), {code::Evaluate{build::assign(move.pointer, move.value)}});
  }
  code::append(values, std::move(stores));
  if (!moves.empty())
    code::append(code.loops, code::when(alike ? moves.front().conditions : std::vector<Expr>(),
                                        std::move(values)));
}

} // namespace espalier
