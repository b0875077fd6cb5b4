#include "core/legality/source_promises.h"

#include "core/model/isl_tools.h"

namespace espalier {
namespace {

/// Whether the array is a part of its variable, and not what a pointer in that leads to.
bool isInVariable(const Array& array) {
  return rootOf(array.element) != nullptr && pointersOn(array.element).empty();
}

bool anyAccess(const Statement& statement, const std::string& array,
               const std::function<bool(const Access&)>& holds) {
  return std::ranges::any_of(statement.accesses, [&](const Access& access) {
    return access.array == array && holds(access);
  });
}

/// Those of `pairs` whose first `count` iterators are equal.
isl::map withEqualIterators(isl::map pairs, int count) {
  for (int position = 0; position < count; ++position)
    pairs =
        isl::manage(isl_map_equate(pairs.release(), isl_dim_in, position, isl_dim_out, position));
  return pairs;
}

/// The construct that holds both statements, or null.
const WorkShare* commonShare(const Program& program, const StatementDependences& between) {
  const WorkShare* share = shareOf(program, program.statements[between.source]);
  return share == shareOf(program, program.statements[between.sink]) ? share : nullptr;
}

bool hasCopies(const Program& program, const Statement& statement, const Array& array) {
  const std::vector<DataClause> clauses = clausesOn(program, statement, array);
  // No clause can hand on the last values of an array from loops that are not the source's.
  const auto isKept = [&](const DataClause& clause) {
    return clause.kind != DataClause::Kind::Linear &&
           (clause.kind != DataClause::Kind::LastPrivate ||
            array.element.kind == Expr::Kind::Variable);
  };
  return clauses.empty() ? isPerThread(program, array) : std::ranges::all_of(clauses, isKept);
}

/// The positions of the parallel loops among the levels.
std::vector<std::size_t> threadedLevels(const Placement& placement) {
  std::vector<std::size_t> found;
  for (std::size_t level = 0; level < placement.levels.size(); ++level)
    if (const Loop* loop = placement.levels[level].loop(); loop && loop->parallel)
      found.push_back(level);
  return found;
}

/// Those of `pairs` that may run on two threads, and the loop that is to blame.
std::optional<std::pair<isl::map, LoopRef>>
onTwoThreads(const isl::map& pairs, const Placement& source, const Placement& sink) {
  const std::size_t shared = sharedLevels(source, sink);
  std::size_t together = 0;
  for (const Placement* placement : {&source, &sink})
    for (const std::size_t level : threadedLevels(*placement)) {
      if (level >= shared)
        return std::pair(pairs, placement->levels[level].place);
      together = std::max(together, level + 1);
    }
  if (together == 0)
    return std::nullopt;
  return std::pair(pairs.subtract(sameIteration(pairs, source, sink, together)),
                   source.levels[together - 1].place);
}

} // namespace

const WorkShare* shareOf(const Program& program, const Statement& statement) {
  return statement.share < 0 || statement.generated
             ? nullptr
             : &program.region->threading.shares.at(statement.share);
}

std::vector<DataClause> clausesOn(const Program& program, const Statement& statement,
                                  const Array& array) {
  const WorkShare* share = shareOf(program, statement);
  const Expr* root = rootOf(array.element);
  std::vector<DataClause> found;
  if (!share || !root || anyAccess(statement, array.name, &Access::rewritten))
    return found;
  // A section, as in `reduction(+ : counts[:n])`, names what a pointer leads to.
  for (const DataClause& clause : share->construct.variables)
    if (clause.variable == root->text && (isInVariable(array) || clause.item != clause.variable))
      found.push_back(clause);
  return found;
}

bool isPerThread(const Program& program, const Array& array) {
  const auto& arrays = program.region->arrays;
  return isInVariable(array) && std::ranges::count(arrays, array.name, &ArrayInfo::name) > 0 &&
         std::ranges::count(program.region->threading.perThread, rootOf(array.element)->text) > 0;
}

Promise promiseFor(const Program& program, const StatementDependences& between,
                   const Dependence& part) {
  const WorkShare* share = commonShare(program, between);
  if (!share || share->loops == 0)
    return Promise::None;
  const Statement& source = program.statements[between.source];
  const Statement& sink = program.statements[between.sink];
  const auto either = [&](const std::function<bool(const Access&)>& holds) {
    return anyAccess(source, part.array, holds) || anyAccess(sink, part.array, holds);
  };
  if (either(&Access::rewritten))
    return Promise::None;
  const Array* array = program.findArray(part.array);
  if (array && hasCopies(program, source, *array))
    return Promise::Copies;
  if (array && !clausesOn(program, source, *array).empty())
    return Promise::None;
  if (source.exclusive && sink.exclusive)
    return Promise::Exclusion;
  // Under an `if` clause, the word holds only for some calls.
  if (std::ranges::count(share->construct.teamClauses, TeamClause::Kind::If, &TeamClause::kind) > 0)
    return Promise::None;
  const bool calls = !source.unknownCalls.empty() || !sink.unknownCalls.empty();
  if (!array ||
      (calls && !either([](const Access& access) { return access.exact && access.writes(); })))
    return Promise::Word;
  // Threads that set one flag on a condition do no harm, but a scalar that they also read races.
  const bool doubtful =
      either([](const Access& access) { return !access.exact || access.conditional; }) &&
      (array->rank() > 0 || part.kind == DependenceKind::Output);
  const bool isTheCalls = calls && !(anyAccess(source, part.array, &Access::exact) &&
                                     anyAccess(sink, part.array, &Access::exact));
  return doubtful || isTheCalls ? Promise::Word : Promise::None;
}

isl::map unpromised(const isl::map& pairs, const Program& program,
                    const StatementDependences& between, const Dependence& part) {
  if (promiseFor(program, between, part) == Promise::None)
    return pairs;
  const WorkShare& share = *commonShare(program, between);
  const isl::map inOneRun = withEqualIterators(pairs, share.depth);
  return pairs.subtract(inOneRun).unite(withEqualIterators(pairs, share.depth + share.loops));
}

isl::map unpromised(const isl::map& pairs, const Program& program,
                    const StatementDependences& between) {
  if (!commonShare(program, between) || pairs.is_empty())
    return pairs;
  isl::map left = isl::map::empty(pairs.space());
  for (const Dependence& part : between.parts)
    if (!part.reorderable)
      left = left.unite(unpromised(pairs.intersect(part.pairs), program, between, part));
  return left;
}

std::optional<Violation> takesDirectivesWord(const State& state,
                                             const std::optional<LoopRef>& loop) {
  const Program& program = *state.program;
  if (program.region->threading.shares.empty())
    return std::nullopt;
  const Order order(program, state.tree);
  for (const StatementDependences& between : dependencesOf(state.program))
    for (const Dependence& part : between.parts) {
      if (promiseFor(program, between, part) != Promise::Word)
        continue;
      for (const Placement& source : order.of(between.source))
        for (const Placement& sink : order.of(between.sink))
          for (const std::size_t level : threadedLevels(source)) {
            if (level >= sharedLevels(source, sink) ||
                (loop && source.levels[level].place != *loop))
              continue;
            const isl::map pairs = sameIteration(
                part.pairs.intersect_domain(source.instances).intersect_range(sink.instances),
                source, sink, level);
            if (const isl::map carried =
                    pairs.subtract(sameIteration(pairs, source, sink, level + 1));
                !carried.is_subset(unpromised(carried, program, between, part)))
              return Violation{
                  Witness::Cause::Unordered, between.source, between.sink, carried, {part},
                  source.levels[level].place};
          }
    }
  return std::nullopt;
}

std::vector<Violation> findStrandedValues(const State& state, const Order& order) {
  const Program& program = *state.program;
  std::vector<Violation> found;
  if (program.region->threading.shares.empty())
    return found;
  for (const StatementDependences& between : dependencesOf(state.program)) {
    const WorkShare* share = commonShare(program, between);
    for (const Dependence& part : between.parts) {
      const Array* array = program.findArray(part.array);
      // A temporary is declared where its users can share it.
      if (!share || !array || part.kind != DependenceKind::Flow ||
          (array->temporary && array->localDepth > share->depth))
        continue;
      const Statement& writer = program.statements[between.source];
      const std::vector<DataClause> clauses = clausesOn(program, writer, *array);
      if (!hasCopies(program, writer, *array) ||
          std::ranges::count(clauses, DataClause::Kind::Reduction, &DataClause::kind) > 0)
        continue;
      const bool isLoop = share->construct.kind == Construct::Kind::For ||
                          share->construct.kind == Construct::Kind::ParallelFor;
      const isl::map pairs =
          withEqualIterators(part.pairs, share->depth + (isLoop ? std::max(share->loops, 1) : 0));
      for (const Placement& source : order.of(between.source))
        for (const Placement& sink : order.of(between.sink))
          if (const auto apart = onTwoThreads(
                  pairs.intersect_domain(source.instances).intersect_range(sink.instances), source,
                  sink);
              apart && !apart->first.is_empty())
            found.push_back({Witness::Cause::Unordered,
                             between.source,
                             between.sink,
                             apart->first,
                             {part},
                             apart->second});
    }
  }
  return found;
}

} // namespace espalier
