#include "core/steps/steps.h"
#include "core/steps/storage.h"

#include <bit>

namespace espalier {
namespace {

/// A larger window saves too little to be worth its arithmetic.
constexpr long widestWindow = 1024;

/// Refuses unless the loop holds the whole life of each value of the array.
void requireLocalValues(const State& state, const Order& order, const Array& array,
                        const LoopRef& loop, const std::vector<LoopAccess>& uses,
                        const std::string& aim) {
  const bool isLocal = std::ranges::any_of(uses, [](const LoopAccess& use) {
    return use.access->lifetime &&
           !use.access->lifetime->apply_domain(use.outer).is_single_valued();
  });
  if (isLocal || (array.liveOut && !array.temporary))
    refuse(
        state, loop,
        fmt::format("cannot {}: {}", aim,
                    isLocal ? "it is local to a loop already" : "it may be read after the region"));
  // Another version of the nest runs for other sizes, and keeps the array.
  isl::set sizes = isl::set::empty(state.program->context.space());
  for (const LoopAccess& use : uses)
    sizes = sizes.unite(use.touched.domain().params());
  for (const Placement* placement : order.below({})) {
    const Statement& statement = state.program->statements[placement->statement];
    if (placement->levelOf(loop) < 0 &&
        std::ranges::count(statement.accesses, array.name, &Access::array) != 0 &&
        !placement->instances.intersect_params(sizes).is_empty())
      refuse(state, loop,
             fmt::format("cannot {}: {} touches it outside {}. Fuse their loops first", aim,
                         statement.name, nameOf(state, loop)));
  }
  for (const LoopAccess& read : uses) {
    requireRewritable(state, order, read, aim);
    if (read.access->writes())
      continue;
    isl::map unwritten = read.touched.intersect_params(state.program->context);
    for (const LoopAccess& write : uses)
      if (write.access->kind == AccessKind::Write && !write.access->conditional)
        unwritten = unwritten.subtract(
            write.outer.apply_range(read.outer.reverse())
                .intersect(order.inOrder(write.placement->statement, read.placement->statement))
                .reverse()
                .apply_range(write.touched));
    if (!unwritten.is_empty())
      refuse(state, loop,
             fmt::format("cannot {}: {} may read a value of it from before {}", aim,
                         state.program->statements[read.placement->statement].name,
                         nameOf(state, loop)));
  }
}

/// The differences between elements that are in use at the same time. An element is in use from
/// the first iteration that touches it to the last.
isl::set distancesInUse(const Program& program, const std::vector<LoopAccess>& uses) {
  isl::map touched = uses.front().touched.apply_domain(uses.front().iteration);
  for (const LoopAccess& use : uses)
    touched = touched.unite(use.touched.apply_domain(use.iteration));
  touched = touched.intersect_params(program.context).coalesce();
  const isl::space iterations = touched.space().domain();
  const int own = static_cast<int>(touched.domain_tuple_dim()) - 1;
  isl::map noLater =
      greaterMap(dimension(iterations, own), dimension(iterations, own)).complement();
  for (int outer = 0; outer < own; ++outer)
    noLater =
        noLater.intersect(equalMap(dimension(iterations, outer), dimension(iterations, outer)));
  const isl::map inUse =
      noLater.apply_range(touched).intersect(noLater.reverse().apply_range(touched)).coalesce();
  return inUse.reverse().apply_range(inUse).deltas();
}

State fold(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const LoopRef loop = arguments.loop();
  const std::string aim = "fold " + array.label;
  requireSoundOrder(state, aim);
  const Order order(*state.program, state.tree);
  std::vector<LoopAccess> uses = accessesBelow(state, order, loop);
  std::erase_if(uses, [&](const LoopAccess& use) { return use.access->array != array.name; });
  if (uses.empty())
    refuse(state, loop, fmt::format("cannot {}: {} does not touch it", aim, nameOf(state, loop)));
  requireLocalValues(state, order, array, loop, uses, aim);

  const isl::set distances = distancesInUse(*state.program, uses);
  const isl::space elements = uses.front().touched.space().range();
  isl::set touched = isl::set::empty(elements);
  for (const LoopAccess& use : uses)
    touched = touched.unite(use.touched.range().intersect_params(state.program->context));
  isl::map folded = toNothing(elements.universe_set());
  isl::map room = folded; // { element -> any place in the window that it might take }
  bool shrinks = false;
  for (int position = 0; position < array.rank(); ++position) {
    const isl::val farthest = greatestOf(distances, position);
    const isl::val span = greatestOf(touched, position).sub(leastOf(touched, position));
    const isl::pw_aff subscript = dimension(elements, position);
    const bool slides = farthest.is_int() && farthest.lt(widestWindow);
    const auto window =
        slides ? static_cast<long>(std::bit_ceil(static_cast<unsigned long>(toLong(farthest) + 1)))
               : 0;
    const bool folds = slides && span.ge(window);
    const isl::map place = (folds ? subscript.mod(window) : subscript).as_map();
    folded = joinRanges(folded, place);
    room = joinRanges(room, folds ? allPairs(elements.universe_set(), place.range()) : place);
    shrinks = shrinks || folds;
  }
  if (!shrinks)
    refuse(state, loop,
           fmt::format("cannot {}: {} has all of it in use at once", aim, nameOf(state, loop)));

  Program program = *state.program;
  isl::map needed = uses.front().touched.apply_domain(uses.front().outer);
  for (const LoopAccess& use : uses)
    needed = needed.unite(use.touched.apply_domain(use.outer));
  const Buffer buffer =
      makeBuffer(program, array.name + "_window", array.type, needed.apply_range(room));
  program.arrays.push_back(buffer.array);
  for (const LoopAccess& use : uses)
    redirect(program.statements[use.placement->statement].accesses[use.position], buffer,
             joinRanges(use.outer, use.touched.apply_range(folded)), use.outer);
  return asReference(program, state.tree);
}

Proposal proposeFold(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, loop.band)))
    for (const Access& access : statement->accesses)
      if (const Array& array = state.program->array(access.array);
          access.writes() && array.rank() > 0 && !array.liveOut && !array.temporary)
        return {.editable = array.name + " " + loopTarget(state, loop)};
  refuse(state, loop, nameOf(state, loop) + " writes no array that is dead after the region");
}

} // namespace

StepList foldSteps() {
  return {{{"fold",
            {arg::array(), arg::loop()},
            "Storage",
            "Shrinks an array that LOOP writes and reads, and that is dead afterwards, to a window "
            "that slides over the rows in use."},
           fold,
           proposeFold}};
}

} // namespace espalier
