#include "core/steps/layout.h"

namespace espalier {
namespace {

/// { [outer values, values of the layout] -> Array[] }
isl::map elementsOf(const LoopAccess& use, const std::vector<LoopRef>& layout) {
  return use.touched.apply_domain(joinRanges(use.outer, use.placement->valuesOf(layout)));
}

/// Whether the read is also the target of a write, as in `A[i] += x`. One node serves both.
bool isUpdate(const LoopAccess& read, const std::vector<LoopAccess>& uses) {
  const int reference = read.access->reference;
  return reference >= 0 && std::ranges::any_of(uses, [&](const LoopAccess& use) {
           return use.placement == read.placement && use.access->writes() &&
                  use.access->reference == reference;
         });
}

/// { Writer[] -> Reader[] }: the instances in which the write may come first. In a statement with
/// several writes, that includes the same instance.
isl::map writtenFirst(const Program& program, const Order& order, const LoopAccess& write,
                      const LoopAccess& read) {
  const isl::map pairs = order.inOrder(write.placement->statement, read.placement->statement);
  const Statement& statement = program.statements[read.placement->statement];
  return write.placement == read.placement &&
                 std::ranges::count_if(statement.accesses, &Access::writes) > 1
             ? pairs.unite(statement.domain.identity())
             : pairs;
}

/// { [outer values, values of the layout] -> [coordinates] }: a loop counts from the start of its
/// tile, and a tile loop counts tiles.
isl::map coordinatesOf(const Placement& placement, const LoopRef& loop,
                       const std::vector<LoopRef>& layout, const isl::space& space) {
  std::vector<int> levels;
  for (int level = 0; level < placement.levelOf(loop); ++level)
    if (placement.levels[level].value)
      levels.push_back(level);
  isl::map coordinates = toNothing(space.universe_set());
  for (const LoopRef& member : layout) {
    const int level = placement.levelOf(member);
    isl::pw_aff coordinate = dimension(space, static_cast<int>(levels.size()));
    for (auto tile = std::ssize(levels) - 1; tile >= 0; --tile) {
      if (tilesOf(placement, levels[tile], level)) {
        coordinate = coordinate.sub(dimension(space, static_cast<int>(tile)));
        break;
      }
    }
    levels.push_back(level);
    const long step = std::max(1L, placement.levels[level].loop()->tileSize);
    coordinates = joinRanges(coordinates, coordinate.scale_down(step).floor().as_map());
  }
  return coordinates;
}

/// `needed` with its range widened to a box, where its bounds are plain numbers.
isl::map boxed(const isl::map& needed) {
  const isl::set values = needed.range();
  isl::set box = values.space().universe_set();
  for (int position = 0; position < static_cast<int>(values.tuple_dim()); ++position) {
    const isl::val least = leastOf(values, position);
    const isl::val most = greatestOf(values, position);
    if (!least.is_int() || !most.is_int())
      return needed;
    box = isl::manage(isl_set_upper_bound_val(
        isl_set_lower_bound_val(box.release(), isl_dim_set, position, least.copy()), isl_dim_set,
        position, most.copy()));
  }
  return allPairs(needed.space().domain().universe_set(), box);
}

/// Makes the copy that was just added before `at` run along the layout. `values` is
/// { [outer values, subscripts] -> [values of the layout] }.
Tree withCopyLoops(const Program& program, const Edited& at, const isl::map& values) {
  const Statement& copy = program.statements.back();
  const isl::pw_multi_aff along =
      isl::manage(isl_map_set_tuple_name(values.copy(), isl_dim_in, copy.name.c_str()))
          .as_pw_multi_aff();
  std::set<std::string> taken = loopNames(at.tree);
  for (const Iterator& iterator : copy.iterators)
    taken.insert(iterator.name);
  Band band;
  for (int position = 0; position < static_cast<int>(values.range_tuple_dim()); ++position)
    band.loops.push_back({{unusedName(taken, fmt::format("{}_by{}", copy.name, position))},
                          restricted(along.at(position), copy.domain)});
  return at.tree.replaced(Path(at.path.begin(), at.path.end() - 2) + 0 + 0, Tree(band, Tree()));
}

/// One buffer, for reads that agree on the element for each value of the layout.
Edited layOutAlike(Program& program, const Edited& at, const LoopRef& loop,
                   const std::vector<LoopRef>& layout, const std::vector<LoopAccess>& reads,
                   const isl::map& elements) {
  const Array array = program.array(reads.front().access->array);
  const auto depth = static_cast<int>(reads.front().outer.range_tuple_dim());
  const isl::set points = elements.domain().intersect_params(program.context);
  const isl::map coordinates =
      coordinatesOf(*reads.front().placement, loop, layout, points.space());
  const isl::map outerOf = isl::manage(isl_map_project_out(
      points.space().universe_set().identity().release(), isl_dim_out, depth, layout.size()));
  Buffer buffer = makeBuffer(program, array.name + "_pack", array.type,
                             boxed(coordinates.intersect_domain(points).apply_domain(outerOf)));
  buffer.place = joinRanges(outerOf, coordinates).apply_range(buffer.place);
  program.arrays.push_back(buffer.array);
  for (const LoopAccess& use : reads)
    redirect(program.statements[use.placement->statement].accesses[use.position], buffer,
             joinRanges(use.outer, use.placement->valuesOf(layout)), use.outer);

  // { [outer values, subscripts] -> [outer values, values of the layout] }
  const isl::map pointOf = joinRanges(outerOf, elements).reverse().coalesce();
  buffer.place = pointOf.apply_range(buffer.place);
  Edited result =
      addCopy(program, at,
              {"pack_" + array.name, &array, &buffer, true, elements.apply_domain(outerOf)}, true);
  result.tree = withCopyLoops(
      program, result, isl::manage(isl_map_project_out(pointOf.copy(), isl_dim_out, 0, depth)));
  return result;
}

} // namespace

std::vector<LoopAccess> readsToLayOut(const State& state, const Order& order, const LoopRef& loop,
                                      const std::vector<LoopRef>& layout,
                                      const std::vector<LoopAccess>& uses, const std::string& aim) {
  for (const LoopRef& member : layout) {
    if (member != loop && std::ranges::count(loopsAround(state.tree, member), loop) == 0)
      refuse(state, member,
             fmt::format("cannot {}: {} is not inside {}", aim, nameOf(state, member),
                         nameOf(state, loop)));
    if (std::ranges::count(layout, member) > 1)
      refuse(state, member,
             fmt::format("cannot {}: {} is named twice", aim, nameOf(state, member)));
  }
  std::vector<LoopAccess> reads;
  std::ranges::copy_if(uses, std::back_inserter(reads), [&](const LoopAccess& use) {
    return !use.access->writes() && !isUpdate(use, uses) &&
           std::ranges::all_of(
               layout,
               [&](const LoopRef& member) { return use.placement->levelOf(member) >= 0; }) &&
           elementsOf(use, layout).is_single_valued();
  });
  if (reads.empty())
    refuse(state, loop,
           fmt::format("cannot {}: it has no read that only those loops move. Name every loop "
                       "that changes the element",
                       aim));
  for (const LoopAccess& read : reads)
    for (const LoopAccess& write : uses)
      if (write.access->writes() &&
          !joinRanges(write.outer, write.touched)
               .apply_range(joinRanges(read.outer, read.touched).reverse())
               .intersect_params(state.program->context)
               .is_disjoint(writtenFirst(*state.program, order, write, read)))
        refuse(state, loop,
               fmt::format("cannot {}: {} reads what {} has written within {}, so a copy would be "
                           "stale",
                           aim, state.program->statements[read.placement->statement].name,
                           state.program->statements[write.placement->statement].name,
                           nameOf(state, loop)));
  return reads;
}

State layOut(const State& state, const LoopRef& loop, const std::vector<LoopRef>& layout,
             const std::vector<LoopAccess>& reads, const std::string& aim) {
  std::vector<std::pair<isl::map, std::vector<LoopAccess>>> groups;
  for (const LoopAccess& read : reads) {
    const isl::map elements = elementsOf(read, layout).coalesce();
    if (!joinRanges(read.outer, read.touched)
             .reverse()
             .apply_range(read.placement->valuesOf(layout))
             .is_single_valued())
      refuse(state, loop,
             fmt::format("cannot {}: one element would have several places in the buffer. Name "
                         "only loops that change the element",
                         aim));
    const auto alike = std::ranges::find_if(groups, [&](const auto& group) {
      return group.second.front().placement == read.placement &&
             group.first.intersect_params(state.program->context)
                 .is_equal(elements.intersect_params(state.program->context));
    });
    (alike == groups.end() ? groups.emplace_back(elements, std::vector<LoopAccess>{}) : *alike)
        .second.push_back(read);
  }
  Program program = *state.program;
  Edited at = startBand(state.tree, loop);
  for (const auto& [elements, alike] : groups)
    at = layOutAlike(program, at, loop, layout, alike, elements);
  return asReference(program, at.tree);
}

} // namespace espalier
