// Nests in a row that hand whole images on to each other, in arrays that nothing reads afterwards.

#include "core/search/planner/passes.h"

#include <fmt/ranges.h>

namespace espalier::planner {
namespace {

/// The arrays that the loop writes, which are dead after the region and too large for the cache.
std::set<std::string> imagesFrom(const Draft& draft, const Tracked& loop) {
  const Survey& survey = draft.survey();
  std::set<std::string> names;
  for (const Placement* one : survey.inside(draft.find(loop)))
    for (const Access& access : survey.statementOf(*one).accesses)
      if (const Array& array = survey.state().program->array(access.array);
          access.writes() && !array.liveOut && !array.temporary && array.rank() > 0 &&
          survey.bytesOf(array) > static_cast<double>(draft.goal().target.secondCache))
        names.insert(array.name);
  return names;
}

bool touches(const Draft& draft, const Tracked& loop, const std::string& array) {
  return std::ranges::any_of(draft.survey().inside(draft.find(loop)), [&](const Placement* one) {
    return std::ranges::count(draft.survey().statementOf(*one).accesses, array, &Access::array) !=
           0;
  });
}

/// Whether the nest does so little with each byte that memory bounds it, row after row.
bool isStage(const Draft& draft, const Tracked& loop) {
  constexpr double mostInstancesPerByte = 8;
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  return survey.depth(own) > 1 && survey.work(own) < mostInstancesPerByte * survey.bytesIn(own) &&
         survey.largeStrides(survey.loopsIn(own).front()) <= survey.largeStrides(own);
}

} // namespace

std::size_t fusePipeline(Draft& draft, std::span<const Tracked> siblings) {
  const Tracked& first = siblings.front();
  std::set<std::string> images = imagesFrom(draft, first);
  if (images.empty() || !isStage(draft, first))
    return 0;
  std::size_t stages = 1;
  for (std::size_t next = 1; next < siblings.size() && isStage(draft, siblings[next]); ++next) {
    if (std::ranges::none_of(images, [&](const std::string& image) {
          return touches(draft, siblings[next], image);
        }))
      continue;
    for (; stages <= next; ++stages)
      images.merge(imagesFrom(draft, siblings[stages]));
  }
  Draft trial = draft;
  const std::vector<LoopRef> around = loopsAround(draft.state().tree, draft.find(first));
  const auto top = around.empty() ? std::nullopt : std::optional(around.back());
  for (const Tracked& stage : siblings.subspan(1, stages - 1))
    if (!shiftAndFuse(trial, top, trial.find(first), trial.find(stage)))
      return 0;
  std::vector<std::string> folded;
  for (const std::string& image : images)
    if (stages > 1 && trial.take("fold", image, first))
      folded.push_back(draft.state().program->array(image).label);
  if (folded.empty() ||
      !draft.choices().whether(question("pipeline", first), true, shareOf(trial, first)))
    return 0;
  trial.note(
      fmt::format("{} nests are fused, so that only a few rows of {} are kept, in the cache.",
                  stages, fmt::join(folded, ", ")));
  improveAll(trial, trial.loopsIn(first));
  draft = trial;
  return stages;
}

} // namespace espalier::planner
