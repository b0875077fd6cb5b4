#include "core/steps/layout.h"
#include "core/steps/steps.h"
#include "core/steps/storage.h"
#include "core/steps/transplant.h"

namespace espalier {
namespace {

/// { [values of the loops around] -> Array[] }
isl::map perRun(const LoopAccess& use) {
  return use.touched.apply_domain(use.outer);
}

std::optional<isl::map> touchedBy(const std::vector<LoopAccess>& uses, bool writes) {
  std::optional<isl::map> all;
  for (const LoopAccess& use : uses)
    if (use.access->writes() == writes)
      all = all ? all->unite(perRun(use)) : perRun(use);
  return all;
}

/// Sends the accesses, all to one array, to a buffer that is filled before the loop at `at.path`
/// and written back after it.
Edited stage(Program& program, Edited at, const std::vector<LoopAccess>& uses,
             const std::string& suffix, const std::string& verb) {
  const Array array = program.array(uses.front().access->array);
  const std::optional<isl::map> read = touchedBy(uses, false);
  const std::optional<isl::map> written = touchedBy(uses, true);
  const Buffer buffer = makeBuffer(program, array.name + suffix, array.type,
                                   read && written ? read->unite(*written)
                                   : read          ? *read
                                                   : *written);
  program.arrays.push_back(buffer.array);
  for (const LoopAccess& use : uses)
    redirect(program.statements[use.placement->statement].accesses[use.position], buffer,
             joinRanges(use.outer, use.touched), use.outer);
  if (written)
    at = addCopy(program, at, {"un" + verb + "_" + array.name, &array, &buffer, false, *written},
                 false);
  if (read)
    at = addCopy(program, at, {verb + "_" + array.name, &array, &buffer, true, *read}, true);
  return at;
}

/// { Statement[] -> Array[] }: what the expression reads through `uses` whichever way its
/// conditions go. `use` is one of the statement's.
isl::map readOnEveryPath(const Expr& expr, const LoopAccess& use,
                         const std::vector<LoopAccess>& uses) {
  const Expr& node = expr.meaning();
  isl::map read = isl::map::empty(use.touched.space());
  if (node.is(Operator::AddressOf))
    return read;
  for (const LoopAccess& other : uses)
    if (other.placement == use.placement && node.reference >= 0 &&
        other.access->reference == node.reference && !other.access->writes())
      read = read.unite(other.touched);
  const std::vector<const Expr*> certain = certainOperands(node);
  for (const Expr* operand : certain)
    read = read.unite(readOnEveryPath(*operand, use, uses));
  if ((node.kind == Expr::Kind::Select || node.kind == Expr::Kind::If) && node.operands.size() == 3)
    read = read.unite(
        readOnEveryPath(node[1], use, uses).intersect(readOnEveryPath(node[2], use, uses)));
  return read;
}

/// Whether its elements are touched whatever the data, if only by other accesses of the statement.
bool isCertain(const Statement& statement, const LoopAccess& use,
               const std::vector<LoopAccess>& uses) {
  if (!use.access->writes() && statement.body && statement.bounds.empty() &&
      statement.strides.empty() && use.access->conditional &&
      use.touched.is_subset(readOnEveryPath(*statement.body, use, uses)))
    return true;
  const auto always = [](const LoopAccess& one) {
    return !one.access->conditional && one.access->kind != AccessKind::MayWrite;
  };
  return always(use) ||
         (!use.access->writes() && std::ranges::any_of(uses, [&](const LoopAccess& other) {
           return other.placement == use.placement && always(other) &&
                  use.touched.is_subset(other.touched);
         }));
}

State pack(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const LoopRef loop = arguments.loop();
  const std::string aim = fmt::format("pack {} for {}", array.label, nameOf(state, loop));
  std::vector<LoopRef> layout;
  while (arguments.more())
    layout.push_back(arguments.loop());
  requireSoundOrder(state, aim);
  const Order order(*state.program, state.tree);
  std::vector<LoopAccess> all = accessesBelow(state, order, loop);
  std::erase_if(all, [&](const LoopAccess& use) { return use.access->array != array.name; });
  const std::vector<LoopAccess> uses =
      layout.empty() || all.empty() ? all : readsToLayOut(state, order, loop, layout, all, aim);
  if (uses.empty())
    refuse(state, loop, fmt::format("cannot {}: the loop does not touch it", aim));
  for (const LoopAccess& use : uses) {
    requireRewritable(state, order, use, aim);
    if (use.access->lifetime)
      refuse(state, loop, fmt::format("cannot {}: it is local to a loop already", aim));
    if (!isCertain(state.program->statements[use.placement->statement], use, uses))
      refuse(state, loop,
             fmt::format(
                 "cannot {}: {} touches it only under a condition, so a copy might leave the array",
                 aim, state.program->statements[use.placement->statement].name));
  }
  if (!layout.empty())
    return layOut(state, loop, layout, uses, aim);
  Program program = *state.program;
  const Tree tree = stage(program, startBand(state.tree, loop), uses, "_pack", "pack").tree;
  return asReference(program, tree);
}

bool isInvariantLoad(const State& state, const Order& order, const LoopAccess& use,
                     const std::vector<LoopAccess>& all) {
  const Access& access = *use.access;
  const Statement& statement = state.program->statements[use.placement->statement];
  const auto changes = [&](const LoopAccess& other) {
    return other.access->writes() && other.access->array == access.array &&
           !perRun(other).intersect_params(state.program->context).is_disjoint(perRun(use));
  };
  return !access.writes() && !access.inBound && access.exact && !access.conditional &&
         !access.lifetime && (access.reference >= 0 || !statement.body) &&
         state.program->array(access.array).rank() > 0 &&
         order.of(use.placement->statement).size() == 1 &&
         !use.touched.intersect_params(state.program->context).is_empty() &&
         perRun(use).is_single_valued() && std::ranges::none_of(all, changes);
}

State hoistLoads(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const std::string aim = "hoist loads out of " + nameOf(state, loop);
  requireSoundOrder(state, aim);
  const Order order(*state.program, state.tree);
  const std::vector<LoopAccess> all = accessesBelow(state, order, loop);
  std::vector<std::vector<LoopAccess>> loads;
  for (const LoopAccess& use : all) {
    if (!isInvariantLoad(state, order, use, all))
      continue;
    const auto twin = std::ranges::find_if(loads, [&](const auto& load) {
      return load.front().access->array == use.access->array &&
             perRun(load.front()).is_equal(perRun(use));
    });
    (twin == loads.end() ? loads.emplace_back() : *twin).push_back(use);
  }
  if (loads.empty())
    refuse(
        state, loop,
        fmt::format("cannot {}: it reads no array element that stays the same throughout the loop",
                    aim));
  Program program = *state.program;
  Edited at = startBand(state.tree, loop);
  for (const std::vector<LoopAccess>& load : loads) {
    requireUnseen(state, order, load.front(), aim);
    at = stage(program, at, load, "_value", "load");
  }
  return asReference(program, at.tree);
}

Proposal proposePack(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  const Array* best = nullptr;
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, loop.band)))
    for (const Access& access : statement->accesses)
      if (const Array& array = state.program->array(access.array);
          !array.temporary && !access.writes() && array.rank() > 0)
        best = &array;
  if (!best)
    refuse(state, loop, nameOf(state, loop) + " reads no array");
  return {.editable = best->name + " " + loopTarget(state, loop)};
}

} // namespace

StepList packSteps() {
  return {
      {{"hoist-loads",
        {arg::loop()},
        "Hoist",
        "Reads the array elements that stay the same throughout LOOP once, before it."},
       hoistLoads,
       onLoop()},
      {{"pack",
        {arg::array(), arg::loop(), arg::loop("by", "BY").anyNumber()},
        "Storage",
        "Copies the part of ARRAY that LOOP touches into a contiguous buffer before the loop, and "
        "what was written back after it. With loops BY, it takes only the reads that just those "
        "loops move, and gives the buffer a dimension for each, in that order."},
       pack,
       proposePack},
  };
}

} // namespace espalier
