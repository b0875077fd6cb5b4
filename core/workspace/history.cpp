#include "core/workspace/history.h"

#include <algorithm>
#include <stdexcept>

namespace espalier {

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
  for (const int candidate : at(state).children)
    if (at(candidate).step == step)
      return candidate;
  return {};
}

std::optional<int> History::find(const Steps& steps) const {
  std::optional<int> state = original;
  for (const std::string& step : steps)
    if (state = child(*state, step); !state)
      break;
  return state;
}

int History::add(const std::string& step, const Verdict& verdict) {
  const int state = child(current_, step).value_or(size());
  if (state == size()) {
    states_.push_back({.parent = current_, .step = step});
    states_[current_].children.push_back(state);
  }
  setVerdict(state, verdict);
  goTo(state);
  return state;
}

void History::setVerdict(int state, const Verdict& verdict) {
  states_.at(state).verdict = verdict;
}

void History::addMeasurement(int state, Measurement measurement) {
  states_.at(state).measurements.push_back(std::move(measurement));
}

void History::goTo(int state) {
  for (int below = state; at(below).parent >= 0; below = at(below).parent)
    states_[at(below).parent].redo = below;
  current_ = state;
}

void History::undo() {
  if (canUndo())
    current_ = at(current_).parent;
}

void History::redo() {
  if (canRedo())
    current_ = at(current_).redo;
}

Replay History::rewrite(int state, const Steps& replacement) const {
  if (state == original)
    throw std::invalid_argument("no step leads to the original");
  const std::vector<int> path = pathTo(current_);
  const int last = std::ranges::find(path, state) != path.end() ? current_ : -1;
  Replay replay{at(state).parent, replacement};
  while (state != last && at(state).redo >= 0) {
    state = at(state).redo;
    replay.steps.push_back(at(state).step);
  }
  return replay;
}

} // namespace espalier
