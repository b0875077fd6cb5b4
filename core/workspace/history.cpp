#include "core/workspace/history.h"

#include "core/model/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace espalier {
namespace {

void require(bool holds, int state, std::string_view fault) {
  if (!holds)
    throw std::invalid_argument(fmt::format("state {} {}", state, fault));
}

bool fitsAbove(const History& history, int last, const NamedPlan& plan) {
  const long depth = std::ssize(history.pathTo(last)) - 1;
  const auto fits = [&](const PlanStage& stage) { return stage.steps > 0 && stage.steps <= depth; };
  return !plan.stages.empty() && std::ranges::all_of(plan.stages, fits) && plan.steps() <= depth;
}

} // namespace

const PastState* HistoryState::pastIn(const RegionVersion& version) const {
  const auto found = std::ranges::find(past, version, &PastState::version);
  return found == past.end() ? nullptr : &*found;
}

const Measurement* HistoryState::staleMeasurement() const {
  const auto timed = std::find_if(past.rbegin(), past.rend(),
                                  [](const PastState& then) { return !then.measurements.empty(); });
  return timed == past.rend() ? nullptr : &timed->measurements.back();
}

History::History(std::vector<HistoryState> states, int current, std::optional<int> interrupted)
    : states_(std::move(states)), current_(current), interrupted_(interrupted) {
  for (const int state : {original, current, interrupted.value_or(original)})
    if (state < 0 || state >= size())
      throw std::invalid_argument(fmt::format("there is no state {}", state));
  require(at(original).parent < 0 && !at(original).stale() && !at(original).plan, original,
          "is not the original");
  require(!at(current).stale(), current, "is both current and stale");
  for (int number = 1; number < size(); ++number) {
    HistoryState& state = states_[number];
    require(state.parent >= 0 && state.parent < number, number, "does not follow an earlier one");
    HistoryState& parent = states_[state.parent];
    require(state.stale() || !parent.stale(), number, "follows a stale one");
    require(!state.stale() || !state.past.empty(), number, "is stale, but has no past");
    for (const PastState& then : state.past)
      require(state.parent == original || parent.pastIn(then.version) != nullptr, number,
              "has a past that its parent lacks");
    require(!state.plan || fitsAbove(*this, number, *state.plan), number,
            "ends a plan whose steps do not lead to it");
    state.verdict = state.verdict.value_or(Verdict{Verdict::Kind::Unknown});
    parent.children.push_back(number);
  }
  for (HistoryState& state : states_)
    if (std::ranges::count(state.children, state.redo) == 0)
      state.redo = state.children.empty() ? -1 : state.children.back();
  if (interrupted)
    require(std::ranges::count(pathTo(at(*interrupted).parent), current) > 0, *interrupted,
            "is not below the current one");
  moveTo(current);
}

bool History::empty() const {
  return size() == 1 && at(original).measurements.empty() && at(original).past.empty();
}

std::vector<int> History::pathTo(int state) const {
  std::vector<int> path;
  for (; state >= 0; state = at(state).parent)
    path.push_back(state);
  std::ranges::reverse(path);
  return path;
}

Steps History::stepsTo(int state) const {
  Steps steps;
  for (const int passed : pathTo(state))
    if (passed != original)
      steps.push_back(at(passed).step);
  return steps;
}

std::optional<int> History::child(int state, const std::string& step) const {
  // A revived step can have a twin that was taken while it was stale. The one last visited counts.
  std::optional<int> found;
  for (const int candidate : at(state).children)
    if (!at(candidate).stale() && at(candidate).step == step &&
        (!found || candidate == at(state).redo))
      found = candidate;
  return found;
}

std::optional<int> History::find(const Steps& steps) const {
  std::optional<int> state = original;
  for (const std::string& step : steps)
    if (state = child(*state, step); !state)
      break;
  return state;
}

int History::extend(int from, const std::string& step, const Verdict& verdict) {
  ensure(!at(from).stale(), "no step is taken from a stale state");
  const int state = child(from, step).value_or(size());
  if (state == size()) {
    states_.push_back({.parent = from, .step = step});
    states_[from].children.push_back(state);
  }
  states_[state].verdict = verdict;
  states_[state].forced |= verdict.refused();
  return state;
}

int History::add(const std::string& step, const Verdict& verdict) {
  goTo(extend(current_, step, verdict));
  return current_;
}

void History::addMeasurement(int state, Measurement measurement) {
  states_.at(state).measurements.push_back(std::move(measurement));
}

void History::setPlan(int last, NamedPlan plan) {
  ensure(fitsAbove(*this, last, plan), "a plan's steps lead to its last state");
  states_[last].plan = std::move(plan);
}

std::optional<int> History::planAround(int state) const {
  int below = state;
  for (int distance = 0; below >= 0 && !at(below).stale(); ++distance, below = at(below).redo)
    if (at(below).plan && distance < at(below).plan->steps())
      return below;
  while (state >= 0 && !at(state).plan)
    state = at(state).parent;
  return state < 0 ? std::nullopt : std::optional(state);
}

void History::goTo(int state) {
  if (state != current_)
    interrupted_.reset();
  moveTo(state);
}

void History::moveTo(int state) {
  ensure(!at(state).stale(), "the current state is not stale");
  for (int below = state; at(below).parent >= 0; below = at(below).parent)
    states_[at(below).parent].redo = below;
  current_ = state;
}

bool History::canRedo() const {
  return at(current_).redo >= 0 && !at(at(current_).redo).stale();
}

void History::undo() {
  if (canUndo())
    goTo(at(current_).parent);
}

void History::redo() {
  if (canRedo())
    goTo(at(current_).redo);
}

Replay History::rewrite(int state, const Steps& replacement) const {
  ensure(state != original, "only a state that a step leads to is rewritten");
  const std::vector<int> path = pathTo(current_);
  const int last = std::ranges::find(path, state) != path.end() ? current_ : -1;
  Replay replay{at(state).parent, replacement};
  while (state != last && at(state).redo >= 0 && !at(at(state).redo).stale()) {
    state = at(state).redo;
    replay.steps.push_back(at(state).step);
  }
  return replay;
}

void History::retire(const RegionVersion& version, const std::string& why) {
  states_[current_].forced |= at(current_).refused();
  for (HistoryState& state : states_) {
    if (!state.stale())
      state.past.push_back({version, state.step, std::exchange(state.measurements, {})});
    if (state.parent >= 0)
      state.whyStale = why;
    if (state.plan)
      state.plan->forgetTimes();
  }
  interrupted_ = interrupted_.value_or(current_);
  current_ = original;
}

void History::revive(int state, const std::string& step, const Verdict& verdict) {
  HistoryState& revived = states_.at(state);
  ensure(!at(revived.parent).stale(), "parents are revived before their children");
  revived.step = step;
  revived.verdict = verdict;
  revived.whyStale.clear();
}

void History::keepStale(int state, const std::string& why) {
  ensure(at(state).stale() && !why.empty(), "a stale state has a reason");
  states_[state].whyStale = why;
}

void History::reviveTimings(const std::function<bool(const RegionVersion&)>& hasPresentCode) {
  for (HistoryState& state : states_)
    for (PastState& then : state.past)
      if (!state.stale() && !then.measurements.empty() && hasPresentCode(then.version))
        std::ranges::copy(std::exchange(then.measurements, {}),
                          std::back_inserter(state.measurements));
}

void History::resume() {
  int state = interrupted_.value_or(current_);
  while (at(state).stale() || (at(state).refused() && !at(state).forced))
    state = at(state).parent;
  moveTo(state);
  if (interrupted_ == state)
    interrupted_.reset();
  dropUnneededPast();
}

void History::dropUnneededPast() {
  // Children first: a state keeps the versions that they keep, which spell the way to them.
  for (int number = size(); number-- > 0;) {
    HistoryState& state = states_[number];
    std::vector<PastState> needed;
    for (const PastState& then : state.past) {
      const auto keeps = [&](int below) { return at(below).pastIn(then.version) != nullptr; };
      if (!then.measurements.empty() || (state.stale() && &then == &state.past.back()) ||
          (number != original && std::ranges::any_of(state.children, keeps)))
        needed.push_back(then);
    }
    state.past = std::move(needed);
  }
}

void History::replaceInput(const std::shared_ptr<const Input>& input,
                           const std::shared_ptr<const Input>& replacement) {
  for (HistoryState& state : states_)
    for (PastState& then : state.past)
      if (then.version.input == input)
        then.version.input = replacement;
}

void History::forgetStale() {
  std::vector<HistoryState> kept;
  std::vector<int> numbers(size(), -1);
  for (int number = 0; number < size(); ++number)
    if (!at(number).stale()) {
      numbers[number] = static_cast<int>(kept.size());
      kept.push_back(at(number));
    }
  for (HistoryState& state : kept) {
    for (int* link : {&state.parent, &state.redo})
      *link = *link < 0 ? -1 : numbers[*link];
    state.children.clear();
    state.past.clear();
  }
  *this = History(std::move(kept), numbers[current_], std::nullopt);
}

} // namespace espalier
