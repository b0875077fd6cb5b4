#pragma once

#include "core/search/planner/planner.h"
#include "core/search/planner/survey.h"

namespace espalier::planner {

/// A state, with the outcomes of the steps that were tried on it.
class Stage {
public:
  explicit Stage(State state) : state_(std::move(state)) {}

  const State& state() const { return state_; }
  const Survey& survey(const Sizes& sizes);
  /// Null if the step does not apply or is not legal.
  Stage* after(const std::string& step);

private:
  State state_;
  std::optional<Survey> survey_;
  std::map<std::string, std::unique_ptr<Stage>> next_;
};

/// Finds a loop again after steps have moved it: the one with these names around a statement.
struct Tracked {
  std::string statement;
  std::vector<std::string> names;

  const std::string& name() const { return names.front(); }
  bool operator==(const Tracked&) const = default;
};

/// A plan in the making. Every step of it is legal. To try something, work on a copy.
class Draft {
public:
  Draft(Stage& start, const Goal& goal, Choices& choices)
      : stage_(&start), goal_(&goal), choices_(&choices) {}

  const State& state() const { return stage_->state(); }
  const Survey& survey() const { return stage_->survey(goal_->sizes); }
  const Goal& goal() const { return *goal_; }
  Choices& choices() const { return *choices_; }
  const Plan& plan() const { return plan_; }

  /// By the loop's main statement.
  Tracked track(const LoopRef& loop) const;
  std::vector<Tracked> track(const std::vector<LoopRef>& loops) const;
  LoopRef find(const Tracked& loop) const;
  /// The loop directly around it, such as the tile loop that a step has just made.
  Tracked around(const Tracked& loop) const;
  std::vector<Tracked> loopsIn(const Tracked& loop) const;

  /// Takes the step of these words if it is legal. Loops, numbers and lists become words.
  template <typename... Words>
  bool take(std::string_view name, const Words&... words) {
    std::string step(name);
    (append(step, words), ...);
    return takeText(step);
  }
  /// Puts perfectly nested loops in this order.
  bool arrange(const std::vector<Tracked>& loops);
  void note(const std::string& sentence);

  int products = 0; ///< Those that were given register tiles.

private:
  bool takeText(const std::string& step);
  static void append(std::string& step, const std::string& word) { step += " " + word; }
  static void append(std::string& step, long number) { append(step, std::to_string(number)); }
  void append(std::string& step, const LoopRef& loop) const;
  void append(std::string& step, const Tracked& loop) const { append(step, find(loop)); }
  template <typename Word>
  void append(std::string& step, const std::vector<Word>& words) const {
    for (const Word& word : words)
      append(step, word);
  }

  Stage* stage_;
  const Goal* goal_;
  Choices* choices_;
  Plan plan_;
};

} // namespace espalier::planner
