#include "core/search/planner/passes.h"
#include "core/search/solve.h"

#include <bit>
#include <cmath>

namespace espalier::planner {
namespace {

/// Whether the loop leaves the access where it is, or takes it through a few buffers in turn.
bool comesBack(const Survey& survey, const Placement& placement, const Access& access,
               const LoopRef& loop) {
  constexpr double mostBuffers = 4;
  const StatementShape& shape = survey.shape(placement);
  const auto level = std::ranges::find(shape.loops, loop, &LoopShape::place);
  if (level == shape.loops.end())
    return true;
  const AccessShape& own = *std::ranges::find(shape.accesses, &access, &AccessShape::access);
  return own.reach(level->extents).lines() <= mostBuffers * own.reach(level[1].extents).lines() &&
         level->trips > mostBuffers;
}

/// Whether each iteration rewrites the same elements, row by row, and there are too many for the
/// cache to keep from one iteration to the next.
bool isTimeLoop(const Draft& draft, const LoopRef& loop) {
  constexpr long fewestSteps = 4;
  const Survey& survey = draft.survey();
  const auto sweepsAgain = [&](const Placement* placement) {
    const std::vector<LoopRef> loops = Survey::loopsFrom(loop, *placement);
    return loops.size() > 1 &&
           std::ranges::all_of(survey.statementOf(*placement).accesses, [&](const Access& access) {
             const bool large =
                 survey.state().program->array(access.array).rank() >= std::ssize(loops) - 1;
             return survey.stride(*placement, access, loops.back()) != Stride::Large &&
                    (!large || comesBack(survey, *placement, access, loop) ||
                     survey.stride(*placement, access, loops.back()) == Stride::Zero);
           });
  };
  return std::ranges::all_of(survey.inside(loop), sweepsAgain) && survey.carries(loop) &&
         survey.length(loop) >= fewestSteps &&
         survey.bytesIn(loop) > static_cast<double>(draft.goal().target.secondCache);
}

/// Sizes for time and the first `tiled` dimensions of space, with which one step of a tile fills
/// half of the second cache.
std::vector<long> tileSizes(const Draft& draft, const Tracked& top, long tiled) {
  const Survey& survey = draft.survey();
  const LoopRef time = draft.find(top);
  const std::vector<LoopRef> loops = Survey::loopsFrom(time, survey.mainOf(time));
  const double share = survey.share(time);
  const bool rowsTiled = tiled + 1 == std::ssize(loops);
  const long row =
      rowsTiled ? draft.choices().size("row tile", tiled == 1 ? 1024 : 256, 32, 8192, share) : 0;
  double points = static_cast<double>(draft.goal().target.secondCache) / 2 / survey.bytesIn(time);
  for (long level = 1; level <= tiled; ++level)
    points *= static_cast<double>(survey.length(loops[level]));
  const long outer = rowsTiled ? tiled - 1 : tiled;
  const double side = std::pow(points / static_cast<double>(std::max(row, 1L)),
                               1.0 / static_cast<double>(std::max(outer, 1L)));
  const auto usual = static_cast<long>(
      std::bit_floor(static_cast<unsigned long>(std::clamp(1.2 * side, 16.0, 256.0))));
  std::vector<long> sizes = {
      draft.choices().size("time tile", tiled > 1 && !rowsTiled ? 8 : 32, 2, 256, share)};
  for (long level = 1; level <= outer; ++level)
    sizes.push_back(
        draft.choices().size(fmt::format("space tile {}", level), usual, 2, 512, share));
  if (rowsTiled)
    sizes.push_back(row);
  return sizes;
}

} // namespace

bool tileTime(Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const LoopRef time = draft.find(top);
  if (!isTimeLoop(draft, time))
    return false;
  const double share = survey.share(time);
  // A sweep that waits for its own results is too slow for memory to hold it up.
  const bool waits = survey.carries(Survey::loopsFrom(time, survey.mainOf(time)).back());
  const bool threaded = wantsThreads(draft, top);
  const long space = survey.depth(time) - 1;
  const long tiled = draft.choices().pick(question("dimensions", top),
                                          space == 1 || waits ? std::vector<long>{1}
                                          : space == 2        ? std::vector<long>{2, 1}
                                                              : std::vector<long>{2, 1, 3},
                                          share);

  Draft trial = draft;
  if (!makePerfect(trial, top, static_cast<int>(tiled) + 1))
    return false;
  std::vector<LoopRef> nest = perfectNest(trial.state().tree, trial.find(top));
  nest.resize(tiled + 1);
  const std::vector<Tracked> points = trial.track(nest);
  const std::optional<StepCalls> skews = skewsToPermute(trial.state(), nest);
  if (!skews ||
      !std::ranges::all_of(*skews, [&](const StepCall& skew) { return trial.take(skew); }) ||
      !draft.choices().whether(question("time tiles", top), !waits || threaded, share / 2))
    return false;
  std::vector<long> sizes = tileSizes(draft, top, tiled);
  if (waits && space > 1)
    sizes.back() = std::max(sizes.back(), 64L);
  // A wavefront has at most one tile of each stretch of time.
  if (threaded)
    sizes.front() =
        std::clamp(survey.length(time) / (2L * draft.goal().target.threads), 2L, sizes.front());
  if (!trial.take("tile", top, sizes))
    return false;

  if (threaded)
    trial.take("wavefront", trial.madeAround(top).front());
  trial.note(fmt::format("Each tile runs {} steps of {} while its data is in the cache.",
                         sizes.front(), top.name));

  const bool apart =
      tiled == 1 && space == 1 ? true : draft.choices().whether("sweeps apart", true, share / 2);
  for (Tracked sweep : apart ? distributeFully(trial, points[1]) : std::vector{points[1]}) {
    while (trial.survey().depth(trial.find(sweep)) > 2 && trial.loopsIn(sweep).size() == 1)
      sweep = trial.loopsIn(sweep).front();
    improve(trial, sweep);
  }
  draft = trial;
  return true;
}

} // namespace espalier::planner
