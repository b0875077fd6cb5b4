#include "core/search/suggest.h"

#include "core/legality/checker.h"
#include "core/search/planner/cost.h"
#include "core/search/planner/planner.h"
#include "core/search/repairs.h"
#include "core/search/solve.h"
#include "core/search/trial.h"
#include "core/steps/edit.h"

#include <fmt/ranges.h>

#include <ranges>

namespace espalier {
namespace {

using planner::Stride;

/// The labels of the arrays that a statement walks in each way.
using Walks = std::map<Stride, std::set<std::string>>;

std::string listed(const std::set<std::string>& arrays) {
  return fmt::format("{}", fmt::join(arrays, " and "));
}

class Adviser {
public:
  Adviser(const State& state, const LoopRef& loop, const Target& target,
          const std::function<void(const Suggestion&)>& report)
      : state_(state), loop_(loop), target_(target), report_(report),
        sizes_(planner::likelySizes(*state.program, target.sizes)), survey_(state, sizes_),
        properties_(loopProperties(state)) {}

  void run() {
    for (const Placement* placement : survey_.order().below(loop_.band))
      if (!deepest_ || depthOf(*placement) > depthOf(*deepest_))
        deepest_ = placement;
    if (!deepest_)
      return;
    around_ = loopsAbove(state_.tree, deepest_->leaf);
    interchange();
    tile();
    parallel();
    fuse();
    vectorize();
    unrollAndJam();
  }

private:
  std::size_t depthOf(const Placement& placement) const {
    return loopsAbove(state_.tree, placement.leaf).size();
  }
  std::string target(const LoopRef& loop) const { return loopTarget(state_, loop); }
  const std::string& name(const LoopRef& loop) const { return nameOf(state_, loop); }
  const LoopRef& innermost() const { return around_.back(); }

  Stride strideOf(const Access& access, const LoopRef& loop) const {
    return access.exact ? survey_.stride(*deepest_, access, loop) : Stride::Absent;
  }

  /// Of the deepest statement in the loop.
  Walks walks(const LoopRef& loop) const {
    Walks all;
    for (const Access& access : state_.program->statements[deepest_->statement].accesses)
      if (const Array& array = state_.program->array(access.array); array.rank() > 0)
        all[strideOf(access, loop)].insert(array.label);
    return all;
  }

  /// The arrays that the innermost loop walks again in each iteration of `loop`.
  std::set<std::string> reusedIn(const LoopRef& loop) const {
    std::set<std::string> arrays;
    for (const Access& access : state_.program->statements[deepest_->statement].accesses)
      if (strideOf(access, loop) == Stride::Zero && strideOf(access, innermost()) > Stride::Zero)
        arrays.insert(state_.program->array(access.array).label);
    return arrays;
  }

  bool offer(const StepCalls& steps, const std::string& reason) {
    constexpr double leastGain = 0.9;
    const std::optional<State> after = tryLegalSteps(state_, steps, adviceLog());
    if (!after)
      return false;
    const double cycles = planner::estimate(planner::Survey(*after, sizes_), target_).cycles;
    const double gain = cycles > 0 ? planner::estimate(survey_, target_).cycles / cycles : 1;
    if (gain >= leastGain)
      report_({toStrings(steps), reason, gain});
    return true;
  }

  /// Offers the step, or else the first repair that ends in a step of its kind.
  bool offerRepaired(const StepCall& step, const std::string& reason) {
    if (offer({step}, reason))
      return true;
    const auto concedes = [](const StepCall& one) { return one.traits().concedes; };
    std::optional<StepCalls> repair;
    findRepairs(state_, step, [&](const StepCalls& steps) {
      if (!repair && std::ranges::none_of(steps, concedes) &&
          steps.back().signature == step.signature)
        repair = steps;
    });
    return repair && offer(*repair, reason);
  }

  void interchange() {
    Walks inner = walks(innermost());
    std::vector<LoopRef> better;
    for (const LoopRef& outer : around_)
      if (Walks own = walks(outer); (loop_ == innermost() || loop_ == outer) &&
                                    !own.contains(Stride::Absent) &&
                                    own[Stride::Large].size() < inner[Stride::Large].size())
        better.push_back(outer);
    const std::string reason =
        fmt::format("{} walks {} by columns", name(innermost()), listed(inner[Stride::Large]));
    for (const LoopRef& outer : better)
      offerRepaired(makeCall("interchange", {target(outer), target(innermost())}), reason);
  }

  void tile() {
    const auto isTileLoop = [&](const LoopRef& loop) {
      return loopAt(state_.tree, loop).tileSize > 0;
    };
    const auto depth = std::ranges::distance(std::ranges::find(around_, loop_), around_.end());
    if (depth < 2 || std::ranges::any_of(around_, isTileLoop))
      return;
    constexpr long usualSize = 32;
    std::vector<Argument> arguments(depth + 1, usualSize);
    arguments[0] = target(loop_);
    const StepCall step = makeCall("tile", arguments);
    if (const std::set<std::string> reused = reusedIn(loop_); !reused.empty())
      offerRepaired(step, fmt::format("each iteration of {} walks {} again, and a tile of it stays "
                                      "in the cache",
                                      name(loop_), listed(reused)));
    else if (Walks inner = walks(innermost());
             inner.contains(Stride::Large) && walks(loop_).contains(Stride::Unit))
      offerRepaired(step, fmt::format("{} walks {} by columns, and a tile uses whole cache lines",
                                      name(innermost()), listed(inner[Stride::Large])));
  }

  void parallel() {
    const auto onThreads = [&](const LoopRef& loop) { return loopAt(state_.tree, loop).parallel; };
    // Starting threads costs more than one run of an inner loop gains.
    if (std::ranges::any_of(around_, onThreads) || (loop_ == innermost() && around_.size() > 1))
      return;
    if (properties_.at(loop_).parallel) {
      offerRepaired(makeCall("parallel", {target(loop_)}), name(loop_) + " carries no dependence");
      return;
    }
    const std::vector<LoopRef> nest = perfectNest(state_.tree, loop_);
    if (nest.size() > 1 && !properties_.at(nest[1]).parallel && nest[1] != innermost())
      offerRepaired(makeCall("wavefront", {target(loop_)}),
                    fmt::format("{} and {} both carry dependences, and their diagonals do not",
                                name(loop_), name(nest[1])));
  }

  std::set<std::string> arraysIn(const LoopRef& loop) const {
    std::set<std::string> arrays;
    for (const Placement* placement : survey_.order().below(loop.band))
      for (const Access& access : state_.program->statements[placement->statement].accesses)
        if (const Array& array = state_.program->array(access.array); array.rank() > 0)
          arrays.insert(array.label);
    return arrays;
  }

  void fuse() {
    if (loop_.member != 0 || loop_.band.size() < 3)
      return;
    const Path parent(loop_.band.begin(), loop_.band.end() - 2);
    const Tree& sequence = state_.tree.at(parent);
    const int own = loop_.band[parent.size()];
    for (const int other : {own + 1, own - 1}) {
      if (!sequence.branches() || other < 0 || other >= std::ssize(sequence.children()) ||
          !sequence.child(other).child().as<Band>())
        continue;
      const LoopRef first{parent + std::min(own, other) + 0};
      const LoopRef second{parent + std::max(own, other) + 0};
      std::set<std::string> shared;
      std::ranges::set_intersection(arraysIn(first), arraysIn(second),
                                    std::inserter(shared, shared.end()));
      if (shared.empty())
        continue;
      const StepCall step = makeCall("fuse", {target(first), target(second)});
      const std::string reason =
          fmt::format("{} and {} both walk {}", target(first), target(second), listed(shared));
      if (offer({step}, reason))
        continue;
      // A shift by a size would leave the two loops one after the other.
      StepCalls steps = shiftToFuse(state_, first, second).value_or(StepCalls{});
      if (steps.empty() || !readExpression(state_, steps[0].text(1)).as_aff().is_cst())
        continue;
      steps.push_back(step);
      offer(steps, reason);
    }
  }

  void vectorize() {
    if (loop_ == innermost() && !loopAt(state_.tree, loop_).vector &&
        properties_.at(loop_).parallel)
      if (Walks own = walks(loop_); !own.contains(Stride::Large) && own.contains(Stride::Unit))
        offer({makeCall("vectorize", {target(loop_)})},
              fmt::format("{} carries no dependence, and walks {} along rows", name(loop_),
                          listed(own[Stride::Unit])));
  }

  void unrollAndJam() {
    if (loop_ == innermost() || loopAt(state_.tree, loop_).type == LoopType::Unroll)
      return;
    if (const std::set<std::string> reused = reusedIn(loop_); !reused.empty())
      offer({makeCall("unroll-jam", {target(loop_), 4})},
            fmt::format("four iterations of {} can share each element of {} in a register",
                        name(loop_), listed(reused)));
  }

  const State& state_;
  LoopRef loop_;
  const Target& target_;
  const std::function<void(const Suggestion&)>& report_;
  Sizes sizes_;
  planner::Survey survey_;
  std::map<LoopRef, LoopProperties> properties_;
  const Placement* deepest_ = nullptr;
  std::vector<LoopRef> around_; ///< The loops around the deepest statement.
};

} // namespace

void findSuggestions(const State& state, const LoopRef& loop, const Target& target,
                     const std::function<void(const Suggestion&)>& found) {
  if (canBeChecked(state))
    Adviser(state, loop, target, found).run();
}

} // namespace espalier
