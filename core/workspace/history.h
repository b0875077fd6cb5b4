#pragma once

#include "core/engine/views.h"
#include "core/measure/measurement.h"

#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// A state that the user has reached.
struct HistoryState {
  int parent = -1;                       ///< -1 for the original.
  std::string step;                      ///< What led here from the parent; empty for the original.
  std::optional<Verdict> verdict;        ///< Empty for the original.
  std::vector<Measurement> measurements; ///< Oldest first.
  std::vector<int> children;             ///< Oldest first.
  int redo = -1;                         ///< The child that was last visited, or -1.
};

/// Steps for the caller to judge and add, one after the other, starting at a state.
struct Replay {
  int from = 0;
  Steps steps;
};

/// The tree of the states of one region. Plain data; it judges nothing. States are numbered from 0,
/// the original, parents before children. None is ever removed, so a number stays valid.
class History {
public:
  static constexpr int original = 0;

  int size() const { return static_cast<int>(states_.size()); }
  const HistoryState& at(int state) const { return states_.at(state); }
  int current() const { return current_; }

  /// The states from the original to `state`, both included.
  std::vector<int> pathTo(int state) const;
  Steps stepsTo(int state) const;
  /// Those that lead to the current state.
  Steps steps() const { return stepsTo(current_); }
  /// The state that `steps` lead to, if it was ever reached.
  std::optional<int> find(const Steps& steps) const;

  /// Goes from the current state by `step`, and returns the state reached. Other branches are kept.
  /// A step that was taken from here before leads to the same state, with its measurements.
  int add(const std::string& step, const Verdict& verdict);
  void setVerdict(int state, const Verdict& verdict);
  void addMeasurement(int state, Measurement measurement);

  /// Makes `state` current. After any undo, redo leads back to it.
  void goTo(int state);
  bool canUndo() const { return current_ != original; }
  bool canRedo() const { return at(current_).redo >= 0; }
  /// These do nothing where they cannot.
  void undo();
  void redo();

  /// The branch in which the step that led to `state` is `replacement`, which may be several steps
  /// or, to delete it, none. The later steps are those up to the current state if that is at or
  /// below `state`, else those that redo would take from `state`. Changes nothing.
  Replay rewrite(int state, const Steps& replacement) const;

private:
  std::optional<int> child(int state, const std::string& step) const;

  std::vector<HistoryState> states_ = std::vector<HistoryState>(1);
  int current_ = original;
};

} // namespace espalier
