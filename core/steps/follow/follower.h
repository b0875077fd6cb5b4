#pragma once

// Takes steps through an edit of the source.

#include "core/steps/call.h"
#include "core/steps/follow/counterparts.h"

namespace espalier {

struct FollowedStep;

/// A point in a recipe, before and after an edit. It is immutable, so that a tree of steps can be
/// followed branch by branch, and it belongs to the thread of its states.
class Follower {
public:
  /// For the two regions without any steps.
  Follower(const State& before, const State& after);

  /// Takes a plain step in the old state, and in the new state the step that names the same loops,
  /// statements, arrays, parameters and nodes. It gives no verdict.
  FollowedStep follow(const StepCall& call) const;

  const State& before() const { return states_.before; }
  const State& after() const { return states_.after; }

private:
  explicit Follower(Counterparts states) : states_(std::move(states)) {}

  Counterparts states_;
};

struct FollowedStep {
  std::optional<StepCall> call; ///< None if the step no longer applies.
  std::string whyNot;
  /// For the steps after this one. Those that need what a lost step made are lost too.
  Follower next;
};

} // namespace espalier
