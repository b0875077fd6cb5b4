#include "core/legality/witness.h"

#include "core/legality/occurrence.h"
#include "core/legality/stakes.h"
#include "core/model/errno_codes.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace espalier {
namespace {

using Cause = Witness::Cause;
using Point = std::vector<long>;

/// The point whose coordinates, one after the other, are nearest to 0. Parameters are free.
Point smallestPoint(isl::set set) {
  Point point;
  for (int position = 0; position < static_cast<int>(set.tuple_dim()); ++position) {
    const auto side = [&](auto bound) {
      return isl::manage(bound(set.copy(), isl_dim_set, position, 0));
    };
    const isl::val above = leastOf(side(isl_set_lower_bound_si), position);
    isl::val best = above;
    if (!above.is_zero())
      if (const isl::val below = greatestOf(side(isl_set_upper_bound_si), position);
          below.is_int() && (!above.is_int() || below.neg().lt(above)))
        best = below;
    point.push_back(toLong(best));
    set = isl::manage(isl_set_fix_val(set.release(), isl_dim_set, position, best.release()));
  }
  return point;
}

isl::set withParameters(isl::set values, const Point& point) {
  for (int position = 0; const long value : point)
    values = isl::manage(
        isl_set_fix_val(values.release(), isl_dim_param, position++, toVal(value).release()));
  return values;
}

isl::set instanceSet(const isl::space& space, const Point& point) {
  isl::set set = space.universe_set();
  for (int position = 0; const long value : point)
    set = isl::manage(
        isl_set_fix_val(set.release(), isl_dim_set, position++, toVal(value).release()));
  return set;
}

struct Candidate {
  const Violation* violation;
  const Dependence* dependence; ///< Null for lost and repeated instances.
  Point pair;                   ///< The source's iterators, then the sink's.

  auto rank() const {
    const long size = std::accumulate(pair.begin(), pair.end(), 0L,
                                      [](long sum, long value) { return sum + std::abs(value); });
    return std::tuple(violation->cause, dependence ? dependence->kind : DependenceKind::Flow, size);
  }
};

Candidate smallestCandidate(const std::vector<Violation>& violations, const isl::set& parameters) {
  std::optional<Candidate> best;
  std::optional<isl::set> last;
  const auto consider = [&](const Violation& violation, const Dependence* dependence) {
    const Candidate unsized{&violation, dependence};
    if (best && unsized.rank() >= best->rank())
      return;
    const isl::map pairs =
        dependence ? violation.pairs.intersect(dependence->pairs) : violation.pairs;
    const isl::set points = pairs.wrap().flatten();
    // Statements of one form break the same pairs, and the first of them will do.
    const bool asGood =
        best && Candidate{best->violation, best->dependence}.rank() == unsized.rank();
    if (asGood && last && isl_set_plain_is_equal(last->get(), points.get()) == isl_bool_true)
      return;
    const isl::set here = points.intersect_params(parameters);
    if (here.is_empty())
      return;
    last = points;
    const Candidate candidate{&violation, dependence, smallestPoint(here)};
    if (!best || candidate.rank() < best->rank())
      best = candidate;
  };
  for (const Violation& violation : violations) {
    if (violation.dependences.empty())
      consider(violation, nullptr);
    for (const Dependence& dependence : violation.dependences)
      if (!dependence.reorderable)
        consider(violation, &dependence);
  }
  return best.value();
}

Instance instanceOf(const Statement& statement, const Point& iteration) {
  Instance instance{statement.name, {}, iteration, statement.lines.first};
  for (const Iterator& iterator : statement.iterators)
    instance.iterators.push_back(iterator.name);
  return instance;
}

/// The elements of the array that one instance reads, or writes, and whether that is certain.
std::pair<isl::union_set, bool> touchedBy(const Statement& statement, const isl::set& instance,
                                          const std::string& array, bool writes) {
  isl::union_set elements = isl::union_set::empty(instance.ctx());
  bool certain = true;
  for (const Access& access : statement.accesses) {
    if (access.array == array && access.writes() == writes) {
      elements = elements.unite(instance.apply(access.relation));
      certain = certain && access.exact && access.kind != AccessKind::MayWrite;
    }
  }
  return {elements, certain};
}

/// For a dependence that no array carries.
std::string whyOrdered(const Program& program, const Violation& violation) {
  for (const int index : {violation.source, violation.sink}) {
    const Statement& statement = program.statements[index];
    if (!statement.unknownCalls.empty()) {
      const ErrnoCodes codes = errnoCodesOf(statement.unknownCalls.front());
      return fmt::format(" ({} calls {}, {})", statement.name, statement.unknownCalls.front(),
                         codes.domain || codes.range
                             ? "and your code reads the last error from errno; -fno-math-errno "
                               "says that it does not matter"
                             : "whose effects are not known");
    }
    if (statement.touchesAnything)
      return fmt::format(" ({} may touch any memory)", statement.name);
    if (!statement.exits.empty())
      return fmt::format(" ({} can end the loop)", statement.name);
  }
  return ", on which it depends";
}

std::string sentence(const State& state, const Witness& witness, const Violation& violation,
                     bool certain) {
  const std::string source = witness.source.toString();
  const std::string sink = witness.sink.toString();
  if (witness.cause == Cause::Lost)
    return source + " would never run";
  if (witness.cause == Cause::Duplicated)
    return source + " would run more often than in the original";

  std::string element = witness.array;
  for (const long subscript : witness.element)
    element += fmt::format("[{}]", subscript);
  const char* sourceVerb = witness.kind == DependenceKind::Anti ? "read" : "write";
  const char* sinkVerb = witness.kind == DependenceKind::Flow ? "read" : "write";
  if (witness.cause == Cause::Overlap)
    return fmt::format(
        "two lifetimes of {} would overlap: {} could {} it before {}, of an earlier one, {}s it",
        witness.array, sink, sinkVerb, source, sourceVerb);

  const char* would = certain && witness.cause == Cause::Reversed ? "would" : "could";
  std::string order = witness.array.empty()
                          ? fmt::format("{} {} run before {}{}", sink, would, source,
                                        whyOrdered(*state.program, violation))
                          : fmt::format("{} {} {} {} before {} {}s it", sink, would, sinkVerb,
                                        element, source, sourceVerb);
  if (witness.cause == Cause::Reversed)
    return order;
  if (!violation.claim.empty())
    return fmt::format("{} is not {}: if it were, {}",
                       violation.claim == "permutable" ? "the band of " + witness.loop
                                                       : witness.loop,
                       violation.claim, order);
  if (!violation.loop)
    return order + ", as the tree gives them no order";
  return fmt::format("{}, as the iterations of {} run {}", order, witness.loop,
                     loopAt(state.tree, *violation.loop).parallel ? "on different threads"
                                                                  : "in different vector lanes");
}

std::string legalWhen(const State& state, const isl::set& legal) {
  const isl::set& context = state.program->context;
  if (legal.is_empty())
    return "false";
  // What only says that the loops run is left out, where the condition means the same without it.
  const isl::set shorter =
      legal.gist(context.intersect(parameterValues(state.tree.as<Domain>()->instances)));
  return conditionText(shorter.intersect(context).is_equal(legal) ? shorter : legal.gist(context));
}

} // namespace

isl::set whereViolated(const std::vector<Violation>& violations) {
  isl::set values = isl::set::empty(anyParameters().space());
  for (const Violation& violation : violations)
    if (const isl::set own = violation.pairs.wrap().params();
        isl_set_plain_is_equal(own.get(), values.get()) != isl_bool_true && !own.is_subset(values))
      values = values.unite(own).coalesce();
  return values;
}

Verdict explain(const State& state, const std::vector<Violation>& found) {
  const Program& program = *state.program;
  if (found.front().cause == Cause::Unbounded)
    return {Verdict::Kind::Illegal, std::nullopt, found.front().reason, "false"};
  const isl::set legal =
      program.context.subtract(program.context.intersect(whereViolated(found))).coalesce();
  Verdict verdict{.kind = Verdict::Kind::Illegal,
                  .legalWhen = legalWhen(state, legal),
                  .reordered = reorderedReductions(state, found)};
  if (const isl::set useful = withoutDegenerateSizes(state, found, legal); !useful.is_empty())
    verdict.condition = legalWhen(state, useful);
  const std::vector<Violation> violations = occurring(program, found);
  if (violations.empty()) {
    verdict.reason = whyNotShown(program, found);
    return verdict;
  }
  const isl::set violated = program.context.intersect(whereViolated(violations));
  std::vector<Violation> telling;
  std::ranges::remove_copy_if(violations, std::back_inserter(telling), &Violation::lastResort);
  const bool all = telling.empty() || telling.size() == violations.size();
  const isl::set shown = all ? violated : violated.intersect(whereViolated(telling));
  const std::vector<std::string> names = parametersOf(violated.space());
  const Point values = smallestPoint(isl::manage(isl_set_move_dims(
      isl_set_from_params(shown.copy()), isl_dim_set, 0, isl_dim_param, 0, names.size())));
  const isl::set parameters = withParameters(violated.space().universe_set(), values);

  const Candidate best = smallestCandidate(all ? violations : telling, parameters);
  const Violation& violation = *best.violation;
  const Statement& source = program.statements[violation.source];
  const Statement& sink = program.statements[violation.sink];
  const auto middle = best.pair.begin() + source.domain.tuple_dim();
  Witness witness{.cause = violation.cause,
                  .source = instanceOf(source, {best.pair.begin(), middle}),
                  .sink = instanceOf(sink, {middle, best.pair.end()})};
  for (std::size_t i = 0; i < names.size(); ++i)
    witness.params.emplace_back(names[i], values[i]);
  if (violation.loop)
    witness.loop = loopAt(state.tree, *violation.loop).name();

  bool certain = true;
  if (best.dependence && !best.dependence->array.empty()) {
    const Dependence& dependence = *best.dependence;
    witness.kind = dependence.kind;
    witness.array = program.array(dependence.array).label;
    const auto touched = [&](const Statement& statement, const Instance& instance, bool writes) {
      return touchedBy(
          statement,
          instanceSet(statement.domain.space(), instance.iteration).intersect_params(parameters),
          dependence.array, writes);
    };
    const auto [first, firstCertain] =
        touched(source, witness.source, dependence.kind != DependenceKind::Anti);
    const auto [second, secondCertain] =
        touched(sink, witness.sink, dependence.kind != DependenceKind::Flow);
    certain = firstCertain && secondCertain;
    witness.element =
        smallestPoint((first.is_disjoint(second) ? second : first.intersect(second)).as_set());
  }
  verdict.reason = sentence(state, witness, violation, certain);
  verdict.witness = std::move(witness);
  return verdict;
}

} // namespace espalier
