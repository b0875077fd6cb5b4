#pragma once

#include "core/search/automatic.h"
#include "core/search/planner/planner.h"

#include <random>
#include <set>

namespace espalier::tuner {

/// Legal steps, and the state after them.
struct Candidate {
  StepCalls steps;
  State state;
};

/// Climbs from the planner's defaults: each candidate answers one question otherwise than the best
/// so far, the weightiest first. When none is left, it changes several answers at random.
class Proposer {
public:
  /// `timeLimit` is for working out one candidate. It also plans for each of `otherSizes`.
  Proposer(State start, planner::Goal goal, PlanContext context, double timeLimit, unsigned seed,
           const std::vector<Sizes>& otherSizes = {});

  /// One that it has not given before; none when it has run out.
  std::optional<Candidate> next();
  /// Makes the last candidate the one to climb from.
  void adoptLast();
  /// Whether some plan was cut short, so that there might have been more candidates.
  bool missedSome() const { return missedSome_; }

private:
  struct Start {
    StepCalls steps;
    planner::Planner planner;
  };
  struct Point {
    planner::Answers answers;
    std::vector<planner::Decision> decisions;
  };

  std::optional<planner::Answers> neighbour();
  std::optional<planner::Answers> leap();
  std::optional<Candidate> planFor(const planner::Answers& answers);
  /// Null if it does not apply, is illegal, changes nothing, or reassociates without permission.
  const Start* startAt(long which, long goal);
  double random();

  State start_;
  std::vector<planner::Goal> goals_; ///< For each set of sizes.
  PlanContext context_;
  double timeLimit_;
  std::mt19937 random_;
  std::map<std::pair<long, long>, std::optional<Start>> starts_;
  Point best_;
  Point last_;
  std::set<planner::Answers> asked_;
  std::set<std::vector<std::string>> given_;
  std::map<std::pair<std::string, long>, int> attempts_;
  bool missedSome_ = false;
  int leaps_ = 0; ///< Since the last gain.
};

} // namespace espalier::tuner
