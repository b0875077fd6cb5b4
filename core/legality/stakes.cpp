#include "core/legality/stakes.h"

#include "core/legality/checker.h"
#include "core/legality/reduction.h"
#include "core/model/isl_tools.h"

#include <set>

namespace espalier {
namespace {

/// Nobody schedules a loop of fewer iterations for speed.
constexpr long fewIterations = 16;
/// A refusal must come at once, also where hundreds of statements are out of order.
constexpr std::size_t mostStatementsWeighed = 8;

std::set<int> statementsOf(const std::vector<Violation>& violations) {
  std::set<int> statements;
  for (const Violation& violation : violations)
    statements.insert({violation.source, violation.sink});
  return statements;
}

/// For each loop of the source around the instances, how far its iterator can move in one run of
/// the loop. That is infinite if nothing bounds it.
std::vector<isl::val> spansOf(const isl::set& instances) {
  std::vector<isl::val> spans;
  isl::set distances = allPairs(instances, instances).deltas();
  for (int position = 0; position < static_cast<int>(instances.tuple_dim()); ++position) {
    spans.push_back(greatestOf(distances, position));
    distances = isl::manage(isl_set_fix_si(distances.release(), isl_dim_set, position, 0));
  }
  return spans;
}

/// Whether the values keep the instances from running, or one of their loops within `limit`.
bool shortens(const isl::set& values, const isl::set& instances, long limit) {
  const isl::set left = instances.intersect_params(values);
  if (left.is_empty())
    return true;
  const std::vector<isl::val> spans = spansOf(left);
  const auto isShort = [&](const isl::val& span) { return span.le(toVal(limit)); };
  if (std::ranges::none_of(spans, isShort))
    return false;
  for (std::size_t position = 0; const isl::val& before : spansOf(instances))
    if (const isl::val& span = spans[position++]; isShort(span) && span.lt(before))
      return true;
  return false;
}

} // namespace

isl::set withoutDegenerateSizes(const State& state, const std::vector<Violation>& violations,
                                const isl::set& legal) {
  const Program& program = *state.program;
  // A loop that fits in one tile is not tiled at all.
  long limit = fewIterations;
  for (const LoopRef& loop : allLoops(state.tree))
    limit = std::max(limit, loopAt(state.tree, loop).tileSize);
  std::vector<isl::set> domains;
  for (const int statement : statementsOf(violations))
    if (domains.size() < mostStatementsWeighed)
      domains.push_back(program.statements[statement].domain.intersect_params(program.context));
  isl::set kept = isl::set::empty(legal.space());
  legal.foreach_basic_set([&](isl::basic_set part) {
    if (std::ranges::none_of(
            domains, [&](const isl::set& instances) { return shortens(part, instances, limit); }))
      kept = kept.unite(isl::set(part));
  });
  return kept;
}

std::vector<std::string> reorderedReductions(const State& state,
                                             const std::vector<Violation>& violations) {
  const std::set<int> statements = statementsOf(violations);
  const auto rounds = [&](int index) {
    const Statement& statement = state.program->statements[index];
    const std::optional<Reduction> reduction = findReduction(statement);
    return reduction && !reduction->exact;
  };
  if (!std::ranges::all_of(statements, rounds))
    return {};
  const auto allowed = std::make_shared<Program>(*state.program);
  std::vector<std::string> names;
  for (const int index : statements)
    if (Statement& statement = allowed->statements[index];
        !std::exchange(statement.reassociated, true))
      names.push_back(statement.name);
  return !names.empty() && isAccepted({allowed, state.tree}) ? names : std::vector<std::string>();
}

} // namespace espalier
