#pragma once

#include "core/search/planner/planner.h"
#include "core/search/planner/survey.h"
#include "core/steps/catalog.h"

namespace espalier::planner {

/// A state, with the outcomes of the steps that were tried on it.
class Stage {
public:
  explicit Stage(StepOutcome outcome, Stage* before = nullptr)
      : outcome_(std::move(outcome)), before_(before) {}

  const State& state() const { return outcome_.state; }
  /// Of the step that led here.
  const StepOutcome& outcome() const { return outcome_; }
  Stage* before() const { return before_; }
  const Survey& survey(const Sizes& sizes);
  /// Null if the step does not apply or is not legal.
  Stage* after(const StepCall& step);

private:
  StepOutcome outcome_;
  Stage* before_;
  std::optional<Survey> survey_;
  std::vector<std::pair<StepCall, std::unique_ptr<Stage>>> next_;
};

/// Finds a loop again after steps have moved or copied it: the one with this id around a statement.
struct Tracked {
  std::string statement;
  LoopId id{};
  std::string name; ///< For conditions, questions and notes.

  /// The same loop, or its copy, around another statement.
  Tracked around(const std::string& other) const { return {other, id, name}; }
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
  const CallPlan& plan() const { return plan_; }
  /// A copy that puts its questions to other choices.
  Draft with(Choices& choices) const {
    Draft copy = *this;
    copy.choices_ = &choices;
    return copy;
  }

  /// By the loop's main statement.
  Tracked track(const LoopRef& loop) const;
  std::vector<Tracked> track(const std::vector<LoopRef>& loops) const;
  LoopRef find(const Tracked& loop) const;
  Tracked track(const LoopRef& loop, const std::string& statement) const;
  /// The loop directly around it.
  Tracked outerOf(const Tracked& loop) const;
  /// The loops that the last step made around this one, such as its tile loops, outermost first.
  std::vector<Tracked> madeAround(const Tracked& loop) const;
  /// The one statement that the last step made.
  const std::string& madeStatement() const;
  std::vector<Tracked> loopsIn(const Tracked& loop) const;

  /// Takes the step if it is legal.
  bool take(const StepCall& step);
  /// The same for a verb and its arguments. A list stands for its members, unless it is a group.
  template <typename... Values>
  bool take(std::string_view verb, const Values&... values) {
    std::vector<Argument> arguments;
    (append(arguments, values), ...);
    return take(makeCall(verb, std::move(arguments)));
  }
  /// Puts perfectly nested loops in this order.
  bool arrange(const std::vector<Tracked>& loops);
  void note(const std::string& sentence);

  int products = 0; ///< Those that were given register tiles.

private:
  static void append(std::vector<Argument>& arguments, const Argument& value) {
    arguments.push_back(value);
  }
  void append(std::vector<Argument>& arguments, const LoopRef& loop) const;
  void append(std::vector<Argument>& arguments, const Tracked& loop) const {
    append(arguments, find(loop));
  }
  template <typename Value>
    requires(!std::same_as<std::vector<Value>, StatementGroup>)
  void append(std::vector<Argument>& arguments, const std::vector<Value>& values) const {
    for (const Value& value : values)
      append(arguments, value);
  }

  Stage* stage_;
  const Goal* goal_;
  Choices* choices_;
  CallPlan plan_;
};

} // namespace espalier::planner
