#include "core/engine/figures.h"

#include "core/figure/diagram.h"
#include "core/figure/series.h"
#include "core/lower/loop_variables.h"
#include "core/model/isl_context.h"
#include "core/trace/tracer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier {
namespace {

/// Tracing visits a bounded number of instances, however hard the region is to analyse, so a short
/// time limit or a busy machine must not stop it.
double tracingLimit(const Engine& engine) {
  constexpr double patientSeconds = 120;
  return std::max(engine.timeLimit(), patientSeconds);
}

/// `statements` are the region's, whose order gives their colours.
DiagramNode nodeOf(const TreeRow& row, const std::vector<std::string>& statements) {
  std::vector<std::string> badges = row.marks;
  if (!row.role.empty())
    badges.insert(badges.begin(), row.role);
  if (row.canBeParallel && !row.onThreads && std::ranges::count(row.marks, "parallel") == 0)
    badges.emplace_back("can be parallel");
  if (row.tileable > 0 && !row.inTiles)
    badges.push_back(fmt::format("tileable {}", row.tileable));
  if (!row.reduction.empty())
    badges.push_back("reduction " + row.reduction);
  DiagramNode node{row.title(), fmt::format("{}", fmt::join(badges, " · ")),
                   row.detail.empty() ? row.text : row.text + "\n" + row.detail, row.target};
  if (row.kind == TreeRow::Kind::Loop)
    node.paint = {Role::Text};
  else if (row.kind == TreeRow::Kind::Statement && !row.statements.empty())
    node.paint = {Role::Statement,
                  seriesOf(row.statements.front(),
                           static_cast<int>(std::ranges::find(statements, row.statements.front()) -
                                            statements.begin()))};
  // A raw band names its loops already.
  for (const TreeRow& child : row.children)
    if (row.kind != TreeRow::Kind::Node || child.kind != TreeRow::Kind::Loop ||
        !child.children.empty())
      node.children.push_back(nodeOf(child, statements));
  return node;
}

} // namespace

Trace traceState(Engine& engine, const Steps& steps, const TraceRequest& request,
                 const Cancel& cancel) {
  const Verdict verdict = engine.verdict(steps, cancel);
  const State state = engine.state(steps, cancel);
  Trace trace;
  runLimited(cancel, tracingLimit(engine), [&] {
    trace = traceOf(state, verdict, request);
    for (const auto& [place, variable] : loopVariables(state, Order(*state.program, state.tree)))
      std::ranges::find(trace.loops, toString(place), &TracedLoop::path)->name = variable.name;
  });
  return trace;
}

CacheComparison compareCaches(Engine& engine, const Steps& steps, const Cancel& cancel) {
  const State before = engine.state({}, cancel);
  const State after = engine.state(steps, cancel);
  CacheComparison comparison;
  runLimited(cancel, tracingLimit(engine), [&] { comparison = compareCaches(before, after); });
  return comparison;
}

Scene treeScene(const TreeView& tree, bool raw) {
  if (raw)
    return diagramScene(nodeOf(tree.raw, tree.raw.statements));
  if (tree.loops.size() == 1)
    return diagramScene(nodeOf(tree.loops.front(), tree.raw.statements));
  return diagramScene(nodeOf({.text = "in order", .children = tree.loops}, tree.raw.statements));
}

} // namespace espalier
