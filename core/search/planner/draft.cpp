#include "core/search/planner/draft.h"

#include "core/model/check.h"
#include "core/model/names.h"
#include "core/search/trial.h"

namespace espalier::planner {
namespace {

bool undoes(StepCall step, const StepCall& last) {
  std::ranges::reverse(step.arguments);
  return step.verb() == "interchange" && step == last;
}

} // namespace

const Survey& Stage::survey(const Sizes& sizes) {
  return survey_ ? *survey_ : survey_.emplace(state(), sizes);
}

Stage* Stage::after(const StepCall& step) {
  for (const auto& [known, stage] : next_)
    if (known == step)
      return stage.get();
  // What only concedes something leaves a legal order legal.
  const std::optional<StepOutcome> next = step.traits().concedes
                                              ? tryStep(state(), step, plannerLog())
                                              : tryLegalStep(state(), step, plannerLog(), true);
  return next_.emplace_back(step, next ? std::make_unique<Stage>(*next, this) : nullptr)
      .second.get();
}

Tracked Draft::track(const LoopRef& loop) const {
  return track(loop, survey().statementOf(survey().mainOf(loop)).name);
}

Tracked Draft::track(const LoopRef& loop, const std::string& statement) const {
  const Tree& tree = state().tree;
  const Loop& own = loopAt(tree, loop);
  // Of a fused loop's ids, some may lead to other loops around this statement.
  const auto leadsBack = [&](LoopId id) {
    return own.ids.size() == 1 || loopWithId(tree, findStatement(state(), statement), id) == loop;
  };
  const auto id = std::ranges::find_if(own.ids, leadsBack);
  return {statement, id == own.ids.end() ? own.id() : *id, own.name()};
}

std::vector<Tracked> Draft::track(const std::vector<LoopRef>& loops) const {
  std::vector<Tracked> tracked;
  for (const LoopRef& loop : loops)
    tracked.push_back(track(loop));
  return tracked;
}

LoopRef Draft::find(const Tracked& loop) const {
  const std::optional<LoopRef> found =
      loopWithId(state().tree, findStatement(state(), loop.statement), loop.id);
  ensure(found.has_value(), "a loop that the planner tracks stays around its statement");
  return *found;
}

Tracked Draft::outerOf(const Tracked& loop) const {
  return track(loopsAround(state().tree, find(loop)).back(), loop.statement);
}

std::vector<Tracked> Draft::madeAround(const Tracked& loop) const {
  std::vector<Tracked> made;
  for (const LoopRef& outer : loopsAround(state().tree, find(loop)))
    if (std::ranges::count(stage_->outcome().loops, outer) != 0)
      made.push_back(track(outer, loop.statement));
  ensure(!made.empty(), "the planner's last step made a loop");
  return made;
}

const std::string& Draft::madeStatement() const {
  ensure(stage_->outcome().statements.size() == 1, "the planner's last step made one statement");
  return stage_->outcome().statements.front();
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

bool Draft::take(const StepCall& step) {
  if (!plan_.steps.empty() && undoes(step, plan_.steps.back())) {
    stage_ = stage_->before();
    plan_.steps.pop_back();
    return true;
  }
  Stage* next = goal_->budget->afford(stage_, step, [&] { return stage_->after(step); });
  if (!next)
    return false;
  stage_ = next;
  plan_.steps.push_back(step);
  return true;
}

void Draft::append(std::vector<Argument>& arguments, const LoopRef& loop) const {
  arguments.emplace_back(loopTarget(state(), loop));
}

} // namespace espalier::planner
