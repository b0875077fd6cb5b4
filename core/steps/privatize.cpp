#include "core/steps/steps.h"
#include "core/steps/storage.h"

#include "core/model/lower.h"

namespace espalier {
namespace {

/// { Statement[] -> Array[] }: what the read surely finds written earlier in its `iteration`, by a
/// statement whose bounds from data are among its own, and so hold whenever those do.
isl::map writtenUnderBounds(const State& state, const Order& order, const LoopAccess& read,
                            const std::vector<LoopAccess>& uses) {
  const Statement& reader = state.program->statements[read.placement->statement];
  isl::map written = isl::map::empty(read.touched.space());
  for (const LoopAccess& write : uses) {
    const Statement& writer = state.program->statements[write.placement->statement];
    if (!write.access->writes() || !write.access->certainIfRun || writer.bounds.empty() ||
        std::ranges::count(reader.bounds, writer.bounds.back().name, &DataBound::name) == 0)
      continue;
    isl::map pairs =
        write.iteration.apply_range(read.iteration.reverse())
            .intersect(order.inOrder(write.placement->statement, read.placement->statement));
    for (int position = 0; position <= writer.bounds.back().iterator; ++position)
      pairs = pairs.intersect(equalMap(dimension(writer.domain.space(), position),
                                       dimension(reader.domain.space(), position)));
    written = written.unite(pairs.reverse().apply_range(write.touched));
  }
  return written;
}

/// Who may read what whom wrote in one array, in the order as it stands. The reads that are
/// `settled` are left out.
isl::union_flow flowOf(const State& state, const Array& array, const isl::union_map& settled) {
  isl::union_map reads = isl::union_map::empty(state.program->context.ctx());
  isl::union_map must = reads;
  isl::union_map may = reads;
  for (const Statement& statement : state.program->statements) {
    for (const Access& access : statement.accesses) {
      isl::union_map& kind =
          !access.writes()                                                          ? reads
          : access.kind == AccessKind::Write && access.exact && !access.conditional ? must
                                                                                    : may;
      if (access.array == array.name)
        kind = kind.unite(access.relation.intersect_params(state.program->context));
    }
  }
  return isl::union_access_info(reads.subtract(settled))
      .set_must_source(must)
      .set_may_source(may)
      .set_schedule(lower(state.tree))
      .compute_flow();
}

/// { [iteration] -> Array[] }: the values that something after their iteration may read.
isl::map valuesThatEscape(const Array& array, const std::vector<LoopAccess>& uses,
                          const isl::union_flow& flow, const isl::union_map& iterations) {
  isl::map written =
      isl::map::empty(uses.front().touched.apply_domain(uses.front().iteration).space());
  for (const LoopAccess& use : uses)
    if (use.access->writes())
      written = written.unite(use.touched.apply_domain(use.iteration));
  // { [Writer[] -> Reader[]] -> Array[] }
  const isl::union_map flows = flow.full_may_dependence().uncurry();
  const isl::union_map outside = flows.domain().unwrap().subtract_range(iterations.domain());
  const isl::union_map readOutside = flows.intersect_domain(outside.wrap()).domain_factor_domain();
  isl::map escaping = readOutside.apply_domain(iterations).extract_map(written.space());
  // Where the data ends a loop, any iteration may be the last.
  const bool open = isl_set_is_bounded(written.domain().get()) != isl_bool_true;
  if (array.liveOut && !uses.front().access->lifetime)
    escaping = escaping.unite(open ? written : written.reverse().lexmax().reverse());
  return escaping.coalesce();
}

/// Whether a private array has room for all elements, or only for those of one iteration.
enum class Room { Whole, Least };

Buffer privateBuffer(const Program& program, const Array& array,
                     const std::vector<LoopAccess>& uses, Room room) {
  isl::map needed = uses.front().touched.apply_domain(uses.front().iteration);
  for (const LoopAccess& use : uses)
    needed = needed.unite(use.touched.apply_domain(use.iteration));
  if (room == Room::Least)
    return makeBuffer(program, array.name + "_own", array.type, needed);
  Buffer buffer = makeBuffer(program, array.name + "_own", array.type,
                             isl::manage(isl_map_from_range(needed.range().release())));
  buffer.place = isl::manage(
      isl_map_insert_dims(buffer.place.release(), isl_dim_in, 0, needed.domain_tuple_dim()));
  return buffer;
}

/// The state, and the name of the private array.
std::pair<State, std::string> privatize(const State& state, const Array& array, const LoopRef& loop,
                                        const std::string& aim, Room room) {
  requireSoundOrder(state, aim);
  const Order order(*state.program, state.tree);
  std::vector<LoopAccess> uses = accessesBelow(state, order, loop);
  std::erase_if(uses, [&](const LoopAccess& use) { return use.access->array != array.name; });
  if (std::ranges::none_of(uses, [](const LoopAccess& use) { return use.access->writes(); }))
    refuse(state, loop, fmt::format("cannot {}: {} does not write it", aim, nameOf(state, loop)));
  isl::union_map iterations = isl::union_map::empty(state.program->context.ctx());
  isl::union_map lifetimes = iterations; // { [iteration] -> [lifetime] }, if it has any.

  for (const LoopAccess& use : uses) {
    requireRewritable(state, order, use, aim);
    iterations = iterations.unite(use.iteration);

    if (use.access->lifetime)
      lifetimes = lifetimes.unite(use.access->lifetime->apply_domain(use.iteration));
  }
  if (!lifetimes.is_empty() && (lifetimes.is_injective() || !lifetimes.is_single_valued()))
    refuse(state, loop,
           fmt::format("cannot {}: each iteration of {} has its own already", aim,
                       nameOf(state, loop)));

  isl::union_map settled = isl::union_map::empty(state.program->context.ctx());
  for (const LoopAccess& use : uses)
    if (!use.access->writes())
      settled = settled.unite(writtenUnderBounds(state, order, use, uses));
  const isl::union_flow flow = flowOf(state, array, settled);
  const isl::union_set unwritten = flow.may_no_source().domain().unite(
      flow.may_dependence().subtract(iterations.apply_range(iterations.reverse())).range());
  if (const auto readers = state.program->statementsIn(unwritten.intersect(iterations.domain()));
      !readers.empty())
    throw NotApplicable(
        fmt::format("cannot {}: {} may read a value of it from before the iteration of {}", aim,
                    readers.front()->name, nameOf(state, loop)),
        readers.front()->lines.first);
  const isl::map escaping = valuesThatEscape(array, uses, flow, iterations);
  const auto uncertain = [](const LoopAccess& use) {
    return use.access->kind == AccessKind::MayWrite ||
           (use.access->writes() && use.access->conditional);
  };
  if (!escaping.is_empty() && std::ranges::any_of(uses, uncertain))
    refuse(state, loop,
           fmt::format("cannot {}: its last value is needed, and a condition decides which that is",
                       aim));

  Program program = *state.program;
  const Buffer buffer = privateBuffer(program, array, uses, room);
  program.arrays.push_back(buffer.array);
  for (const LoopAccess& use : uses)
    redirect(program.statements[use.placement->statement].accesses[use.position], buffer,
             joinRanges(use.iteration, use.touched), use.iteration);
  if (escaping.is_empty())
    return {asReference(program, state.tree), buffer.array.name};

  const auto [tree, band] = ownBand(state.tree, loop);
  const Tree result = addCopy(program, {tree, band + 0},
                              {"keep_" + array.name, &array, &buffer, false, escaping}, false)
                          .tree;
  if (std::vector<Access>& copy = program.statements.back().accesses; !lifetimes.is_empty())
    copy[1].lifetime = copy[0].lifetime->apply_range(lifetimes.as_map());
  return {asReference(program, result), buffer.array.name};
}

/// { [lifetime] -> [those of its coordinates that the others do not determine] }
isl::map essentialCoordinates(const isl::set& lifetimes) {
  isl::map kept = lifetimes.identity();
  for (int position = 0; position < static_cast<int>(kept.range_tuple_dim());) {
    const isl::map fewer = isl::manage(isl_map_project_out(kept.copy(), isl_dim_out, position, 1));
    if (fewer.is_injective())
      kept = fewer;
    else
      ++position;
  }
  return kept;
}

/// Gives each lifetime of a local variable elements of its own. That holds for any order.
State expandLocal(const State& state, const Array& array, const std::string& name,
                  const std::string& aim) {
  Program program = *state.program;
  std::vector<Access*> accesses;
  isl::union_set lifetimes = isl::union_set::empty(program.context.ctx());
  for (Statement& statement : program.statements) {
    for (Access& access : statement.accesses) {
      if (access.array != array.name)
        continue;
      requireRewritable(state, statement, access, aim);
      accesses.push_back(&access);
      lifetimes = lifetimes.unite(access.relation.domain().apply(*access.lifetime));
    }
  }
  if (lifetimes.is_empty())
    throw NotApplicable(fmt::format("cannot {}: it is never used", aim));
  const isl::map coordinates = essentialCoordinates(lifetimes.as_set().coalesce());
  const auto element = [&](const Access& access) {
    return joinRanges(access.lifetime->apply_range(coordinates), access.relation);
  };
  isl::set needed = element(*accesses.front()).range();
  for (const Access* access : accesses)
    needed = needed.unite(element(*access).range());
  const Buffer buffer =
      makeBuffer(program, name, array.type, isl::manage(isl_map_from_range(needed.release())));
  for (Access* access : accesses)
    redirect(*access, buffer, element(*access), std::nullopt);
  program.arrays.push_back(buffer.array);
  const Tree reference = program.reference;
  return asReference(std::move(program), reference).with(state.tree);
}

/// The loops around every access of the array, innermost first.
std::vector<LoopRef> loopsAroundUses(const State& state, const Array& array) {
  std::vector<const Statement*> users;
  for (const Statement& statement : state.program->statements)
    if (std::ranges::count(statement.accesses, array.name, &Access::array) != 0)
      users.push_back(&statement);
  return loopsAroundAll(state.tree, users);
}

bool hasLifetimes(const Program& program, const Array& array) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access& access) {
      return access.array == array.name && access.lifetime;
    });
  });
}

/// Privatizes for the loop given, else for the innermost one around all uses that allows it.
std::pair<State, std::string> privatizeWherePossible(const State& state, const Array& array,
                                                     Arguments& arguments, const std::string& aim,
                                                     Room room = Room::Whole) {
  const std::vector<LoopRef> loops =
      arguments.more() ? std::vector{arguments.loop()} : loopsAroundUses(state, array);
  if (loops.empty())
    throw NotApplicable(fmt::format(
        "cannot {0}: no one loop is around all its uses. Name the loop: {0} LOOP", aim));
  for (std::size_t k = 0;; ++k) {
    try {
      return privatize(state, array, loops[k], aim, room);
    } catch (const NotApplicable&) {
      if (k + 1 == loops.size())
        throw;
    }
  }
}

State privatizeStep(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  return privatizeWherePossible(state, array, arguments, "privatize " + array.name).first;
}

State contract(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  return privatizeWherePossible(state, array, arguments, "contract " + array.name, Room::Least)
      .first;
}

State expand(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const std::string aim = "expand " + array.name;
  if (hasLifetimes(*state.program, array) && !arguments.more())
    return expandLocal(state, array, array.name + "_all", aim);
  const auto [local, name] = privatizeWherePossible(state, array, arguments, aim);
  return expandLocal(local, local.program->array(name), array.name + "_all", aim);
}

/// The written array with the fewest dimensions, as that is the likeliest to be scratch.
Proposal proposeScratch(const State& state, const Selection& selection, bool expanding) {
  const LoopRef loop = selectedLoop(selection);
  const Array* best = nullptr;
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, loop.band)))
    for (const Access& access : statement->accesses)
      if (const Array& array = state.program->array(access.array);
          access.writes() && (expanding || !access.lifetime) &&
          (!best || array.rank() < best->rank()))
        best = &array;
  if (!best)
    refuse(state, loop, nameOf(state, loop) + " writes nothing that its iterations share");
  return {.editable = best->name +
                      (hasLifetimes(*state.program, *best) ? "" : " " + loopTarget(state, loop))};
}

} // namespace

StepList privatizeSteps() {
  return {
      {{"privatize",
        {arg::array(), arg::loop().optional()},
        "Storage",
        "Gives each iteration of LOOP its own copy of a scalar or scratch array, which it must "
        "write before reading. Values needed later are copied out."},
       privatizeStep,
       [](const State& state, const Selection& selection) {
         return proposeScratch(state, selection, false);
       }},
      {{"contract",
        {arg::array(), arg::loop().optional()},
        "Storage",
        "Gives each iteration of LOOP its own copy of a scratch array, as privatize does, but with "
        "room only for the elements that one iteration touches."},
       contract,
       [](const State& state, const Selection& selection) {
         return proposeScratch(state, selection, false);
       }},
      {{"expand",
        {arg::array(), arg::loop().optional()},
        "Storage",
        "Gives a scalar or scratch array a dimension for LOOP and each loop around it; a variable "
        "declared in a loop needs no LOOP."},
       expand,
       [](const State& state, const Selection& selection) {
         return proposeScratch(state, selection, true);
       }},
  };
}

} // namespace espalier
