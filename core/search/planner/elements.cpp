// A long loop over cells or elements, with only short loops of fixed length in it, as over the
// components of a vector. Compilers unroll those, but rarely then find vectors along the long one.

#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

bool hasOnlyShortLoops(const Survey& survey, const LoopRef& loop) {
  return std::ranges::all_of(survey.inside(loop), [&](const Placement* one) {
    const std::vector<LoopShape>& loops = survey.shape(*one).loops;
    const auto own = std::ranges::find(loops, loop, &LoopShape::place);
    return own != loops.end() && !own->constant &&
           std::all_of(own + 1, loops.end(), std::mem_fn(&LoopShape::constant));
  });
}

/// Vectors that are put together lane by lane, or taken apart so, cost more than the model thinks.
bool mostlyWalksInSequence(const Survey& survey, const LoopRef& loop) {
  double inSequence = 0;
  double apart = 0;
  for (const Placement* one : survey.inside(loop))
    for (const Access& access : survey.statementOf(*one).accesses)
      if (const Stride stride = survey.stride(*one, access, loop); stride != Stride::Zero)
        (stride == Stride::Unit && !isInterleaved(survey.state().program->array(access.array))
             ? inSequence
             : apart) += survey.work(*one);
  return inSequence > 4 * apart;
}

} // namespace

bool makeIndependent(Draft& draft, const Tracked& loop) {
  if (!draft.survey().carries(draft.find(loop)))
    return true;
  const Survey& survey = draft.survey();
  std::set<std::string> scratch;
  for (const Placement* one : survey.inside(draft.find(loop)))
    for (const Access& access : survey.statementOf(*one).accesses)
      if (access.writes() && !access.lifetime &&
          survey.stride(*one, access, draft.find(loop)) == Stride::Zero)
        scratch.insert(access.array);
  for (const std::string& array : scratch)
    draft.take("privatize", array, loop);
  return !draft.survey().carries(draft.find(loop));
}

bool vectorizeElements(Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const LoopRef loop = draft.find(top);
  Draft trial = draft;
  if (isMinor(draft, top) || !hasOnlyShortLoops(survey, loop) ||
      !mostlyWalksInSequence(survey, loop) || !suitsLanes(draft, top) ||
      branchesByLane(draft, top) || !makeIndependent(trial, top))
    return false;
  parallelize(trial, top);
  if ((hasClamps(trial.survey(), trial.find(top)) && !trial.take("split-edges", top)) ||
      !trial.take("vectorize", top))
    return false;
  trial.note(fmt::format(
      "The loops in {0} are too short for vectors, so the lanes take iterations of {0}.",
      top.name));
  draft = trial;
  return true;
}

} // namespace espalier::planner
