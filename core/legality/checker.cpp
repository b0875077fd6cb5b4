#include "core/legality/checker.h"

#include "core/legality/data_bounds.h"
#include "core/legality/flatten.h"
#include "core/legality/lifetimes.h"
#include "core/legality/source_promises.h"
#include "core/legality/witness.h"
#include "core/model/isl_tools.h"

#include <map>

namespace espalier {
namespace {

using Cause = Witness::Cause;

/// The smallest subtree outside which the two trees are the same.
Path changedPart(const Tree& before, const Tree& after) {
  Path path;
  const Tree* a = &before;
  const Tree* b = &after;
  while (a->sameContent(*b) && a->children().size() == b->children().size()) {
    std::vector<int> differing;
    for (int position = 0; position < std::ssize(a->children()); ++position)
      if (!a->child(position).sameTree(b->child(position)))
        differing.push_back(position);
    // A changed filter moves instances among its siblings.
    if (differing.size() != 1 ||
        (a->branches() && !a->child(differing[0]).sameContent(b->child(differing[0]))))
      break;
    path.push_back(differing[0]);
    a = &a->child(differing[0]);
    b = &b->child(differing[0]);
  }
  return path;
}

class Checker {
public:
  Checker(const State& state, bool firstOnly)
      : state_(state), order_(*state.program, state.tree), firstOnly_(firstOnly) {}

  std::vector<Violation> run(const Tree* legalBefore) {
    Path focus = legalBefore ? changedPart(*legalBefore, state_.tree) : Path{};
    if (reshapes(state_.tree))
      focus.clear();
    checkInstances();
    if (!found_.empty() || !canBeChecked(state_))
      return found_;
    forEachDependence(
        dependencesOf(state_.program), order_, focus,
        [&](const auto& between, const auto& source, const auto& sink, const auto& pairs) {
          if (!done())
            checkOrder(between, source, sink, pairs);
        });
    for (const Array& array : state_.program->arrays)
      if (array.temporary && !done())
        checkLifetimes(array, focus);
    if (found_.empty())
      if (std::optional<Violation> violation = misplacedBound(state_, order_))
        found_.push_back(std::move(*violation));
    if (found_.empty())
      found_ = findStrandedValues(state_, order_);
    return found_;
  }

private:
  bool done() const { return firstOnly_ && !found_.empty(); }

  void checkInstances() {
    const Program& program = *state_.program;
    const Order& reference = referenceOrder(state_.program);
    const isl::union_set repeated = order_.repeated().subtract(reference.repeated());
    const bool anyRepeated = !repeated.is_empty();
    for (int statement = 0; statement < std::ssize(program.statements); ++statement) {
      const auto report = [&](Cause cause, const isl::set& instances) {
        if (const isl::set wrong = instances.intersect_params(program.context); !wrong.is_empty())
          found_.push_back({cause, statement, statement, wrong.identity()});
      };
      const isl::set wanted = reference.executed(statement);
      const isl::set run = order_.executed(statement);
      if (isl_set_plain_is_equal(wanted.get(), run.get()) != isl_bool_true) {
        report(Cause::Lost, wanted.subtract(run));
        report(Cause::Duplicated, run.subtract(wanted));
      }
      if (anyRepeated)
        report(Cause::Duplicated, repeated.extract_set(wanted.space()));
    }
  }

  const std::optional<ValueShape>& shapeAt(const Level& level) {
    const auto known = shapes_.find(&level);
    return known != shapes_.end() ? known->second
                                  : shapes_.emplace(&level, shapeOf(*level.value)).first->second;
  }

  static bool needsEqualValues(const Level& level) {
    return level.concurrent() || (level.loop()->coincident && level.loop()->asserted);
  }

  /// Threads may leave unordered what the source's own directive does.
  isl::map racing(const isl::map& pairs, const Level& level,
                  const StatementDependences& between) const {
    const Loop& loop = *level.loop();
    return loop.parallel && !loop.vector && !loop.asserted
               ? unpromised(pairs, *state_.program, between)
               : pairs;
  }

  static bool isClaimedPermutable(const Level& level) {
    return level.node->as<Band>()->permutable && level.node->as<Band>()->asserted;
  }

  /// What goes wrong with pairs that no loop tells apart; for one statement, only with some of
  /// them.
  static std::optional<Cause> faultBelowLoops(const Placement& source, const Placement& sink) {
    const std::size_t shared = sharedLevels(source, sink);
    if (shared == source.levels.size())
      return source.statement == sink.statement ? Cause::Reversed : Cause::Unordered;
    if (source.levels[shared].node->type() == NodeType::Set)
      return Cause::Unordered;
    return source.levels[shared].place.member > sink.levels[shared].place.member
               ? std::optional(Cause::Reversed)
               : std::nullopt;
  }

  /// The number of leading levels at which pairs with these distances might go wrong; one more than
  /// are shared if they might below those.
  std::size_t levelsInDoubt(const Gaps& gaps, const Placement& source, const Placement& sink) {
    const std::size_t shared = sharedLevels(source, sink);
    std::size_t doubtful = 0;
    for (std::size_t k = 0; k < shared; ++k) {
      const Level& level = source.levels[k];
      if (!level.value)
        continue;
      if (isClaimedPermutable(level))
        return shared + 1;
      const Gap gap = valueGap(shapeAt(level), shapeAt(sink.levels[k]), gaps);
      if (needsEqualValues(level) ? !gap.isZero() : gap.least < 0)
        doubtful = k + 1;
      if (gap.least > 0 || gap.most < 0)
        return doubtful;
    }
    // A leaf keeps the order of a statement's own instances, if their iterators only grow.
    const bool forwards = shared == source.levels.size() && source.statement == sink.statement &&
                          std::ranges::all_of(gaps, [](const Gap& gap) { return gap.least >= 0; });
    return faultBelowLoops(source, sink) && !forwards ? shared + 1 : doubtful;
  }

  void checkOrder(const StatementDependences& between, const Placement& source,
                  const Placement& sink, const isl::map& all) {
    std::optional<isl::map> pairs;
    std::size_t levels = 0;
    for (const auto& [piece, gaps] : between.pieces) {
      if (const std::size_t own = levelsInDoubt(gaps, source, sink); own > 0) {
        pairs = pairs ? pairs->unite(piece) : piece;
        levels = std::max(levels, own);
      }
    }
    if (!pairs)
      return;
    const bool whole = all.get() == between.ordered.get();
    follow(between, source, sink,
           whole ? *pairs
                 : pairs->intersect_domain(source.instances).intersect_range(sink.instances),
           levels);
  }

  /// Follows the pairs down that many levels of the tree, or until one puts them in order.
  void follow(const StatementDependences& between, const Placement& source, const Placement& sink,
              isl::map pairs, std::size_t levels) {
    const auto report = [&](Cause cause, const isl::map& wrong, const Level* level = nullptr,
                            const std::string& claim = {}) {
      if (!wrong.is_empty())
        found_.push_back({cause, between.source, between.sink, wrong, between.parts,
                          level ? std::optional(level->place) : std::nullopt, claim});
    };
    const std::size_t shared = sharedLevels(source, sink);
    isl::map atBand = pairs;
    for (std::size_t k = 0; k < shared; ++k) {
      const Level& level = source.levels[k];
      if (!level.value)
        continue;
      if (level.place.member == 0)
        atBand = pairs;
      if ((isClaimedPermutable(level) ? atBand : pairs).is_empty())
        return;
      const isl::pw_aff& from = *level.value;
      const isl::pw_aff& to = *sink.levels[k].value;
      const isl::map backwards = greaterMap(from, to);
      report(Cause::Reversed, pairs.intersect(backwards), &level);
      if (needsEqualValues(level))
        report(Cause::Unordered, racing(pairs.intersect(lessMap(from, to)), level, between), &level,
               level.concurrent() ? "" : "coincident");
      if (isClaimedPermutable(level))
        report(Cause::Unordered, atBand.subtract(pairs).intersect(backwards), &level, "permutable");
      if (k + 1 == levels)
        return;
      pairs = pairs.intersect(equalMap(from, to));
    }
    // Within a leaf, isl runs one statement's instances in lexicographic order.
    if (shared == source.levels.size() && between.source == between.sink)
      pairs = pairs.intersect(lexLess(source.instances.space()).reverse());
    if (const std::optional<Cause> cause = faultBelowLoops(source, sink))
      report(*cause, pairs);
  }

  void checkLifetimes(const Array& array, const Path& focus) {
    const auto uses = [&](const Placement* placement) {
      return std::ranges::count(state_.program->statements[placement->statement].accesses,
                                array.name, &Access::array) != 0;
    };
    if (std::ranges::none_of(order_.below(focus), uses))
      return;
    for (const Scope& scope : scopesOf(*state_.program, order_, array))
      std::ranges::move(overlaps(state_.program, scope), std::back_inserter(found_));
  }

  const State& state_;
  Order order_;
  bool firstOnly_;
  std::map<const Level*, std::optional<ValueShape>> shapes_;
  std::vector<Violation> found_;
};

} // namespace

bool canBeChecked(const State& state) {
  const Program& program = *state.program;
  if (!program.checkable())
    return false;
  // An instance that an extension node runs several times has no one place in the order.
  const isl::union_set& repeated = referenceOrder(state.program).repeated();
  return std::ranges::all_of(program.statementsIn(repeated), [&](const Statement* statement) {
    return statement->accesses.empty() && !program.region->dependences;
  });
}

std::vector<Violation> findViolations(const State& state, const Tree* legalBefore) {
  return Checker(state, false).run(legalBefore);
}

bool isAccepted(const State& state, const Tree* legalBefore) {
  return Checker(state, true).run(legalBefore).empty();
}

Verdict judge(const State& state, const Tree* legalBefore) {
  const std::vector<Violation> violations = findViolations(state, legalBefore);
  if (!violations.empty())
    return explain(state, violations);
  if (canBeChecked(state))
    return {Verdict::Kind::Legal};
  return {.kind = Verdict::Kind::Unchecked,
          .reason = state.program->checkable()
                        ? "an extension node runs an instance more than once, so the input has no "
                          "one order to check against"
                        : "the input has no accesses or dependences to check against"};
}

} // namespace espalier
