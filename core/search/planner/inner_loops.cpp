#include "core/legality/reduction.h"
#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

/// Whether the loop has more than one iteration, and walks memory in sequence.
bool suitsVectors(const Survey& survey, const LoopRef& loop) {
  bool walks = false;
  for (const Placement* one : survey.inside(loop)) {
    for (const Access& access : survey.statementOf(*one).accesses) {
      if (survey.stride(*one, access, loop) != Stride::Unit)
        continue;
      // Compilers sort the fields of structs into vectors better than filling lanes does.
      if (isInterleaved(survey.state().program->array(access.array)))
        return false;
      walks = true;
    }
  }
  return walks && survey.largeStrides(loop) == 0 &&
         survey.statementOf(survey.mainOf(loop)).strides.empty();
}

/// The statements in the loop that are floating-point reductions in a fixed order.
std::vector<std::string> sumsIn(const Survey& survey, const LoopRef& loop) {
  std::vector<std::string> names;
  for (const Placement* placement : survey.inside(loop)) {
    const Statement& statement = survey.statementOf(*placement);
    const std::optional<Reduction> sum = findReduction(statement);
    if (sum && !sum->exact && !statement.reassociated &&
        survey.stride(*placement, statement.accesses[sum->accesses.front()], loop) == Stride::Zero)
      names.push_back(statement.name);
  }
  return names;
}

} // namespace

bool hasClamps(const Survey& survey, const LoopRef& loop) {
  return std::ranges::any_of(survey.inside(loop), [&](const Placement* one) {
    const StatementShape& shape = survey.shape(*one);
    const auto own = std::ranges::find(shape.loops, loop, &LoopShape::place);
    return std::ranges::any_of(shape.accesses, [&](const AccessShape& access) {
      return std::ranges::any_of(access.subscripts, [&](const AccessShape::Subscript& subscript) {
        return subscript.clamped && subscript.stepIn(*own) != 0;
      });
    });
  });
}

std::vector<Tracked> untangle(Draft& draft, const Tracked& loop) {
  if (isMinor(draft, loop) || !draft.survey().carries(draft.find(loop)))
    return {loop};
  const auto vectorizable = [](const Draft& in, const Tracked& part) {
    return !in.survey().carries(in.find(part)) && !isMinor(in, part);
  };
  Draft trial = draft;
  expandScratch(trial, loop);
  std::vector<Tracked> parts =
      vectorizable(trial, loop) ? std::vector{loop} : distributeFully(trial, loop);
  if (parts.size() == 1)
    parts = splitAtPivot(trial, loop);
  if (std::ranges::any_of(parts, [&](const Tracked& part) { return vectorizable(trial, part); }) &&
      draft.choices().whether("untangle", true, shareOf(draft, loop) / 4)) {
    draft = trial;
    return parts;
  }
  if (const auto sums = sumsIn(draft.survey(), draft.find(loop));
      draft.goal().reassociate && !sums.empty() && suitsVectors(draft.survey(), draft.find(loop)) &&
      draft.choices().whether(question("reassociate", loop), true, shareOf(draft, loop))) {
    trial = draft;
    for (const std::string& statement : sums)
      trial.take("reassociate", statement);
    if (vectorizable(trial, loop))
      draft = trial;
  }
  return {loop};
}

void vectorize(Draft& draft, const Tracked& loop) {
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  if (isMinor(draft, loop) || loopAt(draft.state().tree, own).vector || !suitsVectors(survey, own))
    return;
  if (!survey.carries(own)) {
    if (draft.choices().whether("vectorize", true, survey.share(own) / 4)) {
      if (hasClamps(survey, own))
        draft.take("split-edges", loop);
      draft.take("vectorize", loop);
    }
  } else if (const std::vector<std::string> sums = sumsIn(survey, own); !sums.empty()) {
    draft.note(fmt::format("{0} adds up in a fixed order along {1}, which rules out vectors there; "
                           "the step reassociate {0} would allow them.",
                           sums.front(), loop.name));
  }
}

void improveInnermost(Draft& draft, const Tracked& loop) {
  for (const Tracked& part : untangle(draft, loop)) {
    parallelize(draft, part);
    vectorize(draft, part);
  }
}

} // namespace espalier::planner
