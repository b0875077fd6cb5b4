#include "core/publish/state_views.h"

#include "core/engine/figures.h"
#include "core/engine/small_tiles.h"
#include "core/model/check.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

/// 64 by 64, at which a point is still some pixels wide on a small screen.
constexpr long mostPointsOnPage = 4096;
/// What a parameter is in a figure that has room for it.
constexpr long roomySize = 8;

/// A trace chooses its sizes as if every loop grew with them. Where the inner ones are short and
/// fixed, as in a stencil's window, that leaves few points. These are the sizes to try then.
std::optional<Sizes> roomierSizes(const Trace& trace, const Sizes& given) {
  long largest = 0;
  for (const auto& [name, value] : trace.sizes)
    largest = std::max(largest, given.contains(name) ? 0 : value);
  if (largest == 0 || largest >= roomySize || std::ssize(trace.points) > mostPointsOnPage / 8)
    return {};
  Sizes sizes = trace.sizes;
  for (auto& [name, value] : sizes)
    if (value == largest && !given.contains(name))
      value = roomySize;
  return sizes;
}

void addNodes(std::vector<Report::Node>& nodes, const TreeRow& row, int depth) {
  Report::Node node{depth, row.text, row.marks};
  if (!row.role.empty())
    node.facts.push_back(row.role);
  if (row.canBeParallel && !row.onThreads && std::ranges::count(row.marks, "parallel") == 0)
    node.facts.emplace_back("can be parallel");
  if (row.tileable > 0 && !row.inTiles)
    node.facts.push_back(fmt::format("tileable {}", row.tileable));
  if (!row.reduction.empty())
    node.facts.push_back("reduction " + row.reduction);
  if (row.kind == TreeRow::Kind::Statement && !row.statements.empty())
    node.statement = row.statements.front();
  nodes.push_back(std::move(node));
  for (const TreeRow& child : row.children)
    addNodes(nodes, child, depth + 1);
}

/// Why `work` failed, or nothing. A state on the way may have no code or no figure, as where it is
/// illegal and the next step mends it, and the other states are still worth a page.
std::string failureOf(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const InternalError&) {
    throw;
  } catch (const Error& failure) {
    return failure.what();
  }
}

} // namespace

std::vector<Report::View> viewsAlong(Engine& engine, const Steps& steps,
                                     const ExportRequest& request, const Cancel& cancel) {
  // As in the window, whoever gives sizes sees the tiles as they are.
  const auto traced = [&](const Steps& done, const Sizes& sizes) {
    const TraceRequest wanted{sizes, mostPointsOnPage};
    return request.sizes.empty() ? traceWithSmallTiles(engine, done, cancel, false, wanted)
                                 : traceState(engine, done, wanted, cancel);
  };
  std::vector<Report::View> views(steps.size() + 1);
  Trace& last = views.back().trace.emplace(traced(steps, request.sizes));
  if (const std::optional<Sizes> roomier = roomierSizes(last, request.sizes))
    if (Trace larger = traced(steps, *roomier);
        larger.sizes == *roomier && larger.points.size() > last.points.size())
      last = std::move(larger);
  const Sizes& sizes = last.sizes;
  if (!steps.empty())
    views.front().trace = traced({}, sizes);

  for (long taken = 0; Report::View& view : views) {
    const Steps done(steps.begin(), steps.begin() + taken++);
    for (const TreeRow& row : engine.tree(done, cancel).loops)
      addNodes(view.tree, row, 0);
    const std::string noCode =
        failureOf([&] { view.code = engine.code(done, cancel, request.settings); });
    const std::string noFigure = view.trace ? "" : failureOf([&] {
      view.trace = traced(done, sizes);
      if (!view.trace->stale && engine.verdict(done, cancel).witness)
        view.trace = traced(done, request.sizes);
    });
    view.whyNoCode = noCode.empty() ? "" : "No code was generated: " + noCode;
    view.whyNoFigure = view.trace ? "" : "No figure was drawn: " + noFigure;
  }
  return views;
}

} // namespace espalier
