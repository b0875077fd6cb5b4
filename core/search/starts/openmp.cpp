#include "core/search/starts/openmp.h"

#include "core/legality/properties.h"
#include "core/legality/reduction.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/search/solve.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

namespace espalier {
namespace {

using SourceNest = std::vector<const LoopDescription*>;

/// Extends `nest` down to the first loop that fits, and tells whether there is one.
bool descendTo(const NodeDescription& node, const std::function<bool(const LoopDescription&)>& fits,
               SourceNest& nest) {
  const std::size_t depth = nest.size();
  for (const LoopDescription& loop : node.loops)
    if (fits(*nest.emplace_back(&loop)))
      return true;
  for (const NodeDescription& child : node.children)
    if (descendTo(child, fits, nest))
      return true;
  nest.resize(depth);
  return false;
}

/// The header of a loop that still counts as the source's does; null if that is not known.
const LoopDescription* headerOf(const State& state, const LoopRef& loop) {
  const SourceNest nest = sourceNest(state, loop);
  if (nest.empty() || nest.back()->step == 0)
    return nullptr;
  const isl::union_map now =
      toMap(loopAt(state.tree, loop).value).intersect_domain(instancesAt(state.tree, loop.band));
  const isl::union_map then = toMap(isl::union_pw_aff(islContext(), nest.back()->value));
  return now.intersect_domain(then.domain()).is_subset(then) ? nest.back() : nullptr;
}

/// { [values of the loops around] -> [value] }, if the loop runs.
std::optional<isl::map> valuesOf(const State& state, const LoopRef& loop) {
  std::vector<LoopRef> loops = loopsAround(state.tree, loop);
  loops.push_back(loop);
  const isl::union_set values = valuesAt(state.tree, loop.band + 0, loops).range();
  if (values.is_empty())
    return std::nullopt;
  return splitAt(values.as_set(), static_cast<int>(loops.size()) - 1);
}

/// A loop's first value: a function of the parameters, plus multiples of the values of other loops.
struct Start {
  isl::aff offset;
  std::vector<std::pair<LoopRef, long>> terms;
};

/// `outer` has the loop for each input of the function, if there still is one, and its sign.
std::optional<Start> startFrom(const isl::pw_aff& first,
                               const std::vector<std::pair<std::optional<LoopRef>, long>>& outer) {
  const std::vector<isl::aff> pieces = piecesOf(first.coalesce());
  if (pieces.size() != 1 || !expressionText(pieces.front()))
    return std::nullopt;
  Start start{pieces.front()};
  for (int position = 0; const auto& [loop, sign] : outer) {
    const long factor = toLong(
        isl::manage(isl_aff_get_coefficient_val(start.offset.get(), isl_dim_in, position++)));
    if (factor != 0 && !loop)
      return std::nullopt;
    if (factor != 0)
      start.terms.emplace_back(*loop, sign * factor);
  }
  return start;
}

/// The header counts, since the first iterations may hold no instance.
std::optional<Start> startOf(const State& state, const LoopRef& loop) {
  const std::vector<LoopRef> around = loopsAround(state.tree, loop);
  std::vector<std::pair<std::optional<LoopRef>, long>> outer;
  const LoopDescription* header = headerOf(state, loop);
  if (!header || header->first.empty()) {
    for (const LoopRef& other : around)
      outer.emplace_back(other, 1);
    const std::optional<isl::map> values = valuesOf(state, loop);
    return values ? startFrom(values->min_multi_pw_aff().at(0), outer) : std::nullopt;
  }
  const SourceNest nest = sourceNest(state, loop);
  for (const LoopDescription* was : nest | std::views::take(nest.size() - 1)) {
    const auto now = std::ranges::find(
        around, was, [&](const LoopRef& other) { return headerOf(state, other); });
    outer.emplace_back(now == around.end() ? std::nullopt : std::optional(*now),
                       was->step < 0 ? -1 : 1);
  }
  const isl::pw_aff first(islContext(), header->first);
  return startFrom(header->step < 0 ? first.neg() : first, outer);
}

/// Whether two updates of a reduction fall into different iterations of the loop.
bool spans(const Dependence& updates, const Placement& source, const Placement& sink,
           const LoopRef& loop) {
  const int level = source.levelOf(loop);
  const isl::map pairs =
      updates.pairs.intersect_domain(source.instances).intersect_range(sink.instances);
  return !sameIteration(pairs, source, sink, level)
              .is_subset(sameIteration(pairs, source, sink, level + 1));
}

} // namespace

SourceNest sourceNest(const State& state, const LoopRef& loop) {
  const Loop& own = loopAt(state.tree, loop);
  const auto fits = [&](const LoopDescription& source) {
    return source.name == own.name() && source.lines.first == own.lines.first &&
           !isl::union_pw_aff(islContext(), source.value)
                .domain()
                .is_disjoint(instancesAt(state.tree, loop.band));
  };
  SourceNest nest;
  descendTo(state.program->region->tree, fits, nest);
  return nest;
}

long strideOf(const State& state, const LoopRef& loop) {
  if (const LoopDescription* header = headerOf(state, loop))
    return std::abs(header->step);
  const std::optional<isl::map> values = valuesOf(state, loop);
  if (!values)
    return 1;
  const std::unique_ptr<isl_stride_info, decltype(&isl_stride_info_free)> info(
      isl_map_get_range_stride_info(values->get(), 0), isl_stride_info_free);
  return std::max(toLong(isl::manage(isl_stride_info_get_stride(info.get()))), 1L);
}

TileAlignment alignTiles(const State& state, const LoopRef& loop, long iterations) {
  const std::string target = loopTarget(state, loop);
  const std::optional<Start> start = startOf(state, loop);
  if (!start)
    throw NotApplicable(
        fmt::format("its tiles start at the first value of {}, which no shift can make 0", target));
  const long stride = strideOf(state, loop);
  TileAlignment aligned{.size = iterations * stride};
  for (const auto& [outer, factor] : start->terms)
    aligned.steps.push_back(makeCall("skew", {target, loopTarget(state, outer), -factor}));
  const bool constant =
      isl_aff_involves_dims(start->offset.get(), isl_dim_param, 0,
                            isl_aff_dim(start->offset.get(), isl_dim_param)) == isl_bool_false;
  if (!constant || start->offset.constant_val().mod(std::max(aligned.size, 1L)).ge(stride))
    aligned.steps.push_back(makeCall("shift", {target, *expressionText(start->offset.neg())}));
  return aligned;
}

std::optional<long> shortestDependence(const State& state, const LoopRef& loop) {
  std::optional<long> shortest;
  forEachUncarried(
      dependencesOf(state.program), Order(*state.program, state.tree), loop,
      [&](const Placement& source, const Placement& sink, std::size_t level,
          const isl::map& pairs) {
        const isl::set carried = isl::manage(isl_set_lower_bound_si(
            distances(pairs, source, sink, level, level + 1).release(), isl_dim_set, 0, 1));
        if (!carried.is_empty())
          shortest = std::min(shortest.value_or(LONG_MAX), toLong(leastOf(carried, 0)));
      });
  return shortest;
}

std::string whyReductionsFail(const State& state, const std::vector<LoopRef>& loops,
                              const LoopDirective& directive) {
  static const std::set<std::string> builtIn = {"+", "-",  "*",  "&",   "|",
                                                "^", "&&", "||", "min", "max"};
  const Program& program = *state.program;
  const Order order(program, state.tree);
  const auto clauseFor = [&](const std::string& array) {
    return std::ranges::find_if(directive.variables, [&](const DataClause& clause) {
      return clause.kind == DataClause::Kind::Reduction &&
             clause.variable == program.array(array).label;
    });
  };
  for (const Placement* placement : order.below(loops.front().band)) {
    const Statement& statement = program.statements[placement->statement];
    const std::optional<Reduction> reduction = findReduction(statement);
    const auto clause = reduction ? clauseFor(reduction->array) : directive.variables.end();
    if (clause == directive.variables.end() || !builtIn.contains(clause->op))
      continue;
    // OpenMP adds up the parts of a difference, and && is & on truth values.
    const std::string op = clause->op == "-"    ? "+"
                           : clause->op == "&&" ? "&"
                           : clause->op == "||" ? "|"
                                                : clause->op;
    if (op != toString(reduction->op))
      return fmt::format("{} updates {} with {}, but the clause combines the parts with {}. Write: "
                         "reduction({} : {})",
                         statement.name, clause->variable, toString(reduction->op), clause->op,
                         toString(reduction->op), clause->variable);
  }
  for (const StatementDependences& between : dependencesOf(state.program))
    for (const Dependence& part : between.parts)
      for (const Placement& source : order.of(between.source))
        for (const Placement& sink : order.of(between.sink))
          for (const LoopRef& loop : loops)
            if (part.reorderable && clauseFor(part.array) == directive.variables.end() &&
                source.levelOf(loop) >= 0 && sink.levelOf(loop) >= 0 &&
                spans(part, source, sink, loop))
              return fmt::format("{} updates {} in several iterations of {} at once, and no "
                                 "reduction clause names it",
                                 program.statements[between.sink].name,
                                 program.array(part.array).label, loopAt(state.tree, loop).name());
  return {};
}

} // namespace espalier
