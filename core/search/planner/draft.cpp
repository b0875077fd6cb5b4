#include "core/search/planner/draft.h"

#include "core/legality/checker.h"
#include "core/model/names.h"
#include "core/steps/catalog.h"

namespace espalier::planner {

const Survey& Stage::survey(const Sizes& sizes) {
  return survey_ ? *survey_ : survey_.emplace(state_, sizes);
}

Stage* Stage::after(const std::string& step) {
  if (const auto known = next_.find(step); known != next_.end())
    return known->second.get();
  std::unique_ptr<Stage> stage;
  try {
    const State next = applyStep(state_, step);
    if (isAccepted(next, next.program == state_.program ? &state_.tree : nullptr))
      stage = std::make_unique<Stage>(next);
  } catch (const NotApplicable&) {
    stage.reset();
  }
  return (next_[step] = std::move(stage)).get();
}

Tracked Draft::track(const LoopRef& loop) const {
  return {survey().statementOf(survey().mainOf(loop)).name, loopAt(state().tree, loop).names};
}

std::vector<Tracked> Draft::track(const std::vector<LoopRef>& loops) const {
  std::vector<Tracked> tracked;
  for (const LoopRef& loop : loops)
    tracked.push_back(track(loop));
  return tracked;
}

LoopRef Draft::find(const Tracked& loop) const {
  const Tree& tree = state().tree;
  const std::vector<LoopRef> around =
      loopsAbove(tree, leavesOf(tree, findStatement(state(), loop.statement)).at(0));
  // Fusion gives a loop more names.
  const auto likeness = [&](const LoopRef& other) {
    const std::vector<std::string>& names = loopAt(tree, other).names;
    return names == loop.names ? 2 : std::ranges::count(names, loop.name());
  };
  return std::ranges::max(around, {}, likeness);
}

Tracked Draft::around(const Tracked& loop) const {
  return {loop.statement, loopAt(state().tree, loopsAround(state().tree, find(loop)).back()).names};
}

std::vector<Tracked> Draft::loopsIn(const Tracked& loop) const {
  return track(survey().loopsIn(find(loop)));
}

bool Draft::arrange(const std::vector<Tracked>& loops) {
  std::vector<LoopRef> wanted;
  for (const Tracked& loop : loops)
    wanted.push_back(find(loop));
  std::vector<LoopRef> places = wanted;
  std::ranges::sort(places);
  std::vector<LoopRef> moved;
  for (std::size_t k = 0; k < wanted.size(); ++k)
    if (wanted[k] != places[k])
      moved.push_back(wanted[k]);
  return moved.empty() ||
         (moved.size() == 2 ? take("interchange", moved[1], moved[0]) : take("permute", moved));
}

void Draft::note(const std::string& sentence) {
  if (std::ranges::count(plan_.notes, sentence) == 0)
    plan_.notes.push_back(sentence);
}

bool Draft::takeText(const std::string& step) {
  Stage* next = stage_->after(step);
  if (!next)
    return false;
  stage_ = next;
  plan_.steps.push_back(step);
  return true;
}

void Draft::append(std::string& step, const LoopRef& loop) const {
  append(step, loopTarget(state(), loop));
}

} // namespace espalier::planner
