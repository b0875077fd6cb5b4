#include "core/search/suggest.h"

#include "core/legality/checker.h"
#include "core/search/repairs.h"
#include "core/search/solve.h"
#include "core/search/trial.h"
#include "core/steps/edit.h"

#include <fmt/ranges.h>

#include <ranges>

namespace espalier {
namespace {

/// How an access moves from one iteration of a loop to the next.
enum class Walk { Unknown, Stays, Rows, Columns };

Walk walkOf(const Placement& placement, const Access& access, const LoopRef& loop) {
  int position = 0;
  for (const Level& level : placement.levels | std::views::take(placement.levelOf(loop)))
    position += level.value ? 1 : 0;
  const isl::map touched = placement.values(placement.levels.size())
                               .intersect_domain(placement.instances)
                               .reverse()
                               .apply_range(access.relation);
  const isl::multi_aff same = touched.space().domain().identity_multi_aff_on_domain();
  const isl::map next = same.set_at(position, same.at(position).add_constant(1)).as_map();
  const isl::set moves = next.apply_domain(touched).apply_range(touched).deltas();
  if (!access.exact || moves.is_empty())
    return Walk::Unknown;
  const int rank = static_cast<int>(moves.tuple_dim());
  for (int subscript = 0; subscript < rank; ++subscript)
    if (!leastOf(moves, subscript).is_zero() || !greatestOf(moves, subscript).is_zero())
      return subscript + 1 == rank ? Walk::Rows : Walk::Columns;
  return Walk::Stays;
}

/// The labels of the arrays that a statement walks in each way.
using Walks = std::map<Walk, std::set<std::string>>;

/// About the cache lines that eight iterations bring in.
std::size_t costOf(Walks walks) {
  return (8 * walks[Walk::Columns].size()) + walks[Walk::Rows].size();
}

std::string listed(const std::set<std::string>& arrays) {
  return fmt::format("{}", fmt::join(arrays, " and "));
}

class Adviser {
public:
  Adviser(const State& state, const LoopRef& loop,
          const std::function<void(const Suggestion&)>& report)
      : state_(state), loop_(loop), report_(report), order_(*state.program, state.tree),
        properties_(loopProperties(state)) {}

  /// In the order of their usual gain: strides, threads and caches, and then registers.
  void run() {
    for (const Placement* placement : order_.below(loop_.band))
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

  /// Of the deepest statement in the loop.
  Walks walks(const LoopRef& loop) const {
    Walks all;
    for (const Access& access : state_.program->statements[deepest_->statement].accesses)
      if (const Array& array = state_.program->array(access.array); array.rank() > 0)
        all[walkOf(*deepest_, access, loop)].insert(array.label);
    return all;
  }

  /// The arrays that the innermost loop walks again in each iteration of `loop`.
  std::set<std::string> reusedIn(const LoopRef& loop) const {
    std::set<std::string> arrays;
    for (const Access& access : state_.program->statements[deepest_->statement].accesses)
      if (walkOf(*deepest_, access, loop) == Walk::Stays &&
          walkOf(*deepest_, access, innermost()) > Walk::Stays)
        arrays.insert(state_.program->array(access.array).label);
    return arrays;
  }

  bool offer(const StepCalls& steps, const std::string& reason) {
    if (!tryLegalSteps(state_, steps, adviceLog()))
      return false;
    report_({toStrings(steps), reason});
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
    if (repair)
      report_({toStrings(*repair), reason});
    return repair.has_value();
  }

  void interchange() {
    Walks inner = walks(innermost());
    std::multimap<std::size_t, LoopRef> better;
    for (const LoopRef& outer : around_)
      if (Walks own = walks(outer); (loop_ == innermost() || loop_ == outer) &&
                                    !own.contains(Walk::Unknown) &&
                                    own[Walk::Columns].size() < inner[Walk::Columns].size())
        better.emplace(costOf(own), outer);
    const std::string reason =
        fmt::format("{} walks {} by columns", name(innermost()), listed(inner[Walk::Columns]));
    for (const auto& [cost, outer] : better)
      if (offerRepaired(makeCall("interchange", {target(outer), target(innermost())}), reason))
        return;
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
             inner.contains(Walk::Columns) && walks(loop_).contains(Walk::Rows))
      offerRepaired(step, fmt::format("{} walks {} by columns, and a tile uses whole cache lines",
                                      name(innermost()), listed(inner[Walk::Columns])));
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
    for (const Placement* placement : order_.below(loop.band))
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
      if (Walks own = walks(loop_); !own.contains(Walk::Columns) && own.contains(Walk::Rows))
        offer({makeCall("vectorize", {target(loop_)})},
              fmt::format("{} carries no dependence, and walks {} along rows", name(loop_),
                          listed(own[Walk::Rows])));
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
  const std::function<void(const Suggestion&)>& report_;
  Order order_;
  std::map<LoopRef, LoopProperties> properties_;
  const Placement* deepest_ = nullptr;
  std::vector<LoopRef> around_; ///< The loops around the deepest statement.
};

} // namespace

void findSuggestions(const State& state, const LoopRef& loop,
                     const std::function<void(const Suggestion&)>& found) {
  if (canBeChecked(state))
    Adviser(state, loop, found).run();
}

} // namespace espalier
