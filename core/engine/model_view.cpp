#include "core/engine/model_view.h"

#include "core/legality/checker.h"
#include "core/legality/reduction.h"
#include "core/lower/loop_text.h"
#include "core/lower/loop_variables.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>

namespace espalier {
namespace {

ModelView::ArrayRow arrayRow(const Program& program, const Array& array) {
  ModelView::ArrayRow row{array.label, array.rank(), array.type.name};
  const ParameterValues parameters(program, program.context);
  for (const std::optional<isl::pw_aff>& extent : array.extents)
    row.shape += fmt::format("[{}]", extent ? mathText(parameters.value(*extent)) : "");
  if (array.temporary)
    row.note = array.localDepth > 0 ? "local to a loop" : "temporary";
  else if (array.layout != Layout::Nested)
    row.note = array.layout == Layout::Rows ? "row pointers" : "flattened";
  return row;
}

std::string distanceText(const isl::set& distances, int position) {
  const isl::val least = leastOf(distances, position);
  const isl::val most = greatestOf(distances, position);
  if (least.eq(most))
    return std::to_string(toLong(least));
  if (least.is_nonneg())
    return least.is_zero() ? "0+" : "+";
  return most.is_pos() ? "*" : most.is_zero() ? "0-" : "-";
}

/// Of the pairs in the original order, those with no other pair's source, or for an anti dependence
/// sink, between them. Only a statement's dependence on itself is thinned so.
isl::map nearest(const Program& program, const Order& reference,
                 const StatementDependences& between, const Dependence& part) {
  const auto uncertain = [](const Access& access) {
    return !access.exact || access.kind == AccessKind::MayWrite;
  };
  const int writer = part.kind == DependenceKind::Anti ? between.sink : between.source;
  if (part.array.empty() || std::ranges::any_of(program.statements[writer].accesses, uncertain))
    return part.pairs;
  // { Writer[] -> Writer[] }: later writes of the same element.
  isl::map again = isl::map::empty(program.statements[writer].domain.space().map_from_set());
  for (const Access& access : program.statements[writer].accesses)
    if (access.writes() && access.array == part.array)
      again = again.unite(access.relation.apply_range(access.relation.reverse()));
  again = again.intersect(reference.inOrder(writer, writer));
  return part.pairs
      .subtract(part.kind == DependenceKind::Anti ? part.pairs.apply_range(again)
                                                  : again.apply_range(part.pairs))
      .coalesce();
}

void describeDistances(DependenceRow& row, const isl::map& pairs, const Placement& source,
                       const Placement& sink, const std::map<LoopRef, LoopVariable>& variables) {
  const std::size_t shared = sharedLevels(source, sink);
  const isl::set all = distances(pairs, source, sink, 0, shared);
  for (std::size_t k = 0; k < shared; ++k) {
    if (!source.levels[k].value)
      continue;
    row.distance.push_back(distanceText(all, static_cast<int>(row.loops.size())));
    row.loops.push_back(variables.at(source.levels[k].place).name);
    if (row.carriedBy.empty() && row.distance.back() != "0")
      row.carriedBy = row.loops.back();
  }
}

} // namespace

std::string reductionText(const Program& program, const Statement& statement) {
  const std::optional<Reduction> reduction = findReduction(statement);
  if (!reduction)
    return {};
  // An update that never meets the same element twice reduces nothing.
  const Access& write = statement.accesses[reduction->accesses.front()];
  if ((write.lifetime ? joinRanges(write.relation, *write.lifetime) : write.relation)
          .is_injective())
    return {};
  return fmt::format("{} on {}{}", toString(reduction->op), program.array(reduction->array).label,
                     statement.reassociated ? ", reassociated" : "");
}

ModelView viewModel(const Program& program) {
  ModelView view{parametersOf(program.context.space())};
  for (const Statement& statement : program.statements) {
    ModelView::StatementRow& row = view.statements.emplace_back(ModelView::StatementRow{
        statement.name, {}, statement.text, statement.lines, toText(statement.domain)});
    for (const Iterator& iterator : statement.iterators)
      row.iterators.push_back(iterator.name);
    for (const Access& access : statement.accesses)
      (access.writes() ? row.writes : row.reads)
          .push_back(toText(access.relation.gist_domain(statement.domain)) +
                     (access.kind == AccessKind::MayWrite || !access.exact ? " (may)" : ""));
    row.reduction = reductionText(program, statement);
  }
  for (const Array& array : program.arrays)
    view.arrays.push_back(arrayRow(program, array));
  for (const Assumption& assumption : program.assumptions)
    view.assumptions.push_back(assumption.text);
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses)
      if (const std::string text =
              fmt::format("a subscript of {} is not understood, and may be any: {}",
                          program.array(access.array).label, access.obscure);
          !access.obscure.empty() && std::ranges::count(view.assumptions, text) == 0)
        view.assumptions.push_back(text);
  return view;
}

TreeStatistics viewStatistics(const State& state,
                              const std::map<LoopRef, LoopProperties>& properties) {
  TreeStatistics statistics;
  for (const LoopRef& loop : allLoops(state.tree)) {
    const auto known = properties.find(loop);
    const bool first = loop.member == 0;
    const auto size = std::ssize(state.tree.at(loop.band).as<Band>()->loops);
    statistics.bands += first ? 1 : 0;
    statistics.members += 1;
    statistics.permutable +=
        first && known != properties.end() && known->second.permutable >= size ? 1 : 0;
    statistics.coincident += known != properties.end() && known->second.parallel ? 1 : 0;
    statistics.depth =
        std::max(statistics.depth, static_cast<int>(loopsAround(state.tree, loop).size()) + 1);
  }
  return statistics;
}

std::vector<DependenceRow> viewDependences(const State& state) {
  if (!canBeChecked(state))
    return {};
  const Program& program = *state.program;
  const std::vector<Violation> violations = findViolations(state);
  const Order order(program, state.tree);
  const std::map<LoopRef, LoopVariable> variables = loopVariables(state, order);
  std::vector<DependenceRow> rows;
  forEachDependence(
      dependencesOf(state.program), order, {},
      [&](const StatementDependences& between, const Placement& source, const Placement& sink,
          const isl::map&) {
        for (const Dependence& part : between.parts) {
          const isl::map pairs = nearest(program, referenceOrder(state.program), between, part)
                                     .intersect_domain(source.instances)
                                     .intersect_range(sink.instances);
          if (pairs.is_empty())
            continue;
          DependenceRow& row = rows.emplace_back(DependenceRow{
              part.kind, part.array.empty() ? "" : program.array(part.array).label,
              program.statements[between.source].name, program.statements[between.sink].name});
          describeDistances(row, pairs, source, sink, variables);
          row.broken =
              !part.reorderable && std::ranges::any_of(violations, [&](const Violation& violation) {
                return violation.source == between.source && violation.sink == between.sink &&
                       !violation.pairs.is_disjoint(part.pairs.intersect_domain(source.instances)
                                                        .intersect_range(sink.instances));
              });
          row.relation = toText(pairs);
        }
      });
  return rows;
}

} // namespace espalier
