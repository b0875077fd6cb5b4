#pragma once

#include "core/engine/views.h"
#include "core/explain/named_plan.h"
#include "core/load/input.h"
#include "core/measure/measurement.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// A region as one version of the source has it.
struct RegionVersion {
  std::shared_ptr<const Input> input; ///< Null if that version is not known.
  int region = 0;

  const RegionDescription& description() const { return input->file.regions.at(region); }
  bool operator==(const RegionVersion&) const = default;
};

/// What a state was before an edit of the source.
struct PastState {
  RegionVersion version;
  std::string step;                      ///< In the names of that version.
  std::vector<Measurement> measurements; ///< They are stale, since they timed that version's code.
};

/// A state that the user has reached.
struct HistoryState {
  int parent = -1;                       ///< -1 for the original.
  std::string step;                      ///< What led here from the parent; empty for the original.
  std::optional<Verdict> verdict;        ///< Empty for the original.
  bool forced = false;                   ///< The user took the step although it was refused.
  std::vector<Measurement> measurements; ///< Of the present code, oldest first.
  /// Why the step does not apply to the present source; empty if it does. Only then does the state
  /// exist: a stale one has the step and verdict that it had last, and all below it are stale too.
  std::string whyStale;
  /// Oldest first, and only what stale states and timings here or below need. The last entry of a
  /// stale state has the version in which it last applied.
  std::vector<PastState> past;
  std::vector<int> children; ///< Oldest first.
  int redo = -1;             ///< The child that was last visited, or -1.
  /// The plan whose last step led here. Its other steps led to the states above.
  std::optional<NamedPlan> plan;

  bool stale() const { return !whyStale.empty(); }
  bool refused() const { return verdict && verdict->refused(); }
  /// Null if it keeps nothing of that version. The states above it keep at least what it keeps.
  const PastState* pastIn(const RegionVersion& version) const;
  /// The newest of its stale timings, or null.
  const Measurement* staleMeasurement() const;
};

/// Steps for the caller to judge and add, one after the other, starting at a state.
struct Replay {
  int from = 0;
  Steps steps;
};

/// The tree of the states of one region. Plain data; it judges nothing. States are numbered from 0,
/// the original, parents before children. Only forgetStale removes any, so a number stays valid,
/// also through edits of the source. The current state is never stale.
class History {
public:
  static constexpr int original = 0;

  History() = default;
  /// From stored states, whose `children` it fills in. Throws std::invalid_argument if they are no
  /// history.
  History(std::vector<HistoryState> states, int current, std::optional<int> interrupted);

  int size() const { return static_cast<int>(states_.size()); }
  const HistoryState& at(int state) const { return states_.at(state); }
  const std::vector<HistoryState>& states() const { return states_; }
  int current() const { return current_; }
  /// Whether it holds no step and no timing.
  bool empty() const;

  /// The states from the original to `state`, both included.
  std::vector<int> pathTo(int state) const;
  Steps stepsTo(int state) const;
  /// Those that lead to the current state.
  Steps steps() const { return stepsTo(current_); }
  /// The state that `steps` lead to, if it was ever reached and is not stale.
  std::optional<int> find(const Steps& steps) const;

  /// The state that `step` leads to from `from`. A step that was taken from there before leads to
  /// the same state, with its measurements. The current state stays.
  int extend(int from, const std::string& step, const Verdict& verdict);
  /// Extends the current state, and goes to the state reached.
  int add(const std::string& step, const Verdict& verdict);
  void addMeasurement(int state, Measurement measurement);
  /// Makes the steps that lead to `last` one group, or updates that group.
  void setPlan(int last, NamedPlan plan);
  /// The last state of the plan that `state` is a part of, or else of the nearest one above it.
  std::optional<int> planAround(int state) const;

  /// Makes `state` current. After any undo, redo leads back to it.
  void goTo(int state);
  bool canUndo() const { return current_ != original; }
  bool canRedo() const;
  /// These do nothing where they cannot.
  void undo();
  void redo();

  /// The branch in which the step that led to `state` is `replacement`, which may be several steps
  /// or, to delete it, none. The later steps are those up to the current state if that is at or
  /// below `state`, else those that redo would take from `state`. Changes nothing.
  Replay rewrite(int state, const Steps& replacement) const;

  // A history follows an edit of the source in three moves: retire it, revive each state that
  // applies to the new source, parents first, and resume it.

  /// Makes every step and timing stale, and notes that they belong to `version`.
  void retire(const RegionVersion& version, const std::string& why);
  void revive(int state, const std::string& step, const Verdict& verdict);
  /// Gives a stale state another reason.
  void keepStale(int state, const std::string& why);
  /// Makes those stale timings current whose version has the present code.
  void reviveTimings(const std::function<bool(const RegionVersion&)>& hasPresentCode);
  /// Goes as near to where the user was as it can without ending at a newly refused state.
  void resume();

  /// Where the user was, if an edit has put that out of reach and they have not moved since.
  std::optional<int> interrupted() const { return interrupted_; }
  /// Makes the past that belongs to `input` belong to `replacement`.
  void replaceInput(const std::shared_ptr<const Input>& input,
                    const std::shared_ptr<const Input>& replacement);
  /// Removes the stale states and timings, and numbers the rest anew.
  void forgetStale();

private:
  std::optional<int> child(int state, const std::string& step) const;
  void moveTo(int state);
  void dropUnneededPast();

  std::vector<HistoryState> states_ = std::vector<HistoryState>(1);
  int current_ = original;
  std::optional<int> interrupted_;
};

} // namespace espalier
