#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

/// What the statement overwrites without reading it.
const Access* freshWrite(const Statement& statement) {
  const auto write = std::ranges::find_if(statement.accesses, &Access::writes);
  return write != statement.accesses.end() &&
                 std::ranges::count(statement.accesses, write->array, &Access::array) == 1
             ? &*write
             : nullptr;
}

/// The name of the new array, if the statement starts a value that one got made for.
std::optional<std::string> expandFor(Draft& draft, const Tracked& top, const std::string& name,
                                     double room) {
  const Survey& survey = draft.survey();
  const Program& program = *survey.state().program;
  const Statement& statement = *program.findStatement(name);
  const Access* write = freshWrite(statement);
  if (!write || write->rewritten)
    return std::nullopt;
  const Placement& placement = survey.order().of(program.indexOf(statement.domain.space())).front();
  std::vector<LoopRef> loops = Survey::loopsFrom(draft.find(top), placement);
  while (!loops.empty() && survey.stride(placement, *write, loops.back()) != Stride::Zero)
    loops.pop_back();
  if (loops.empty())
    return std::nullopt;
  const Array& array = program.array(write->array);
  if (survey.depth(loops.back()) == 1) {
    if (!write->lifetime)
      draft.take("privatize", array.name, loops.back());
    return std::nullopt;
  }
  double bytes = survey.bytesOf(array);
  for (const LoopRef& loop : loops)
    bytes *= static_cast<double>(survey.length(loop));
  if (bytes > room || !(write->lifetime ? draft.take("expand", array.name)
                                        : draft.take("expand", array.name, loops.back())))
    return std::nullopt;
  return freshWrite(*draft.state().program->findStatement(name))->array;
}

} // namespace

bool pack(Draft& draft, const std::string& array, const Tracked& loop,
          const std::vector<Tracked>& layout) {
  const auto known = static_cast<int>(draft.state().program->statements.size());
  if (!draft.take("pack", array, loop, layout))
    return false;
  // Left to itself, clang transposes with scattered stores, which take several times as long.
  for (int copy = known; copy < std::ssize(draft.state().program->statements); ++copy)
    if (const Level last = draft.survey().order().of(copy)[0].levels.back(); last.value)
      draft.take("vectorize", last.place);
  return true;
}

std::vector<std::string> expandScratch(Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const LoopRef loop = draft.find(top);
  const double room = std::max(2 * survey.bytesIn(loop), 1e6);
  const bool enclosed = !loopsAround(survey.state().tree, loop).empty();
  std::vector<std::string> arrays;
  for (const Placement* placement : survey.inside(loop)) {
    Draft trial = draft;
    const std::optional<std::string> array =
        expandFor(trial, top, survey.statementOf(*placement).name, room);
    // The loops around get no dimensions.
    if (array && enclosed && !trial.take("contract", *array, trial.outerOf(top)))
      continue;
    if (array && !enclosed)
      arrays.push_back(*array);
    draft = trial;
  }
  return arrays;
}

} // namespace espalier::planner
