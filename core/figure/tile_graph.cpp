#include "core/figure/tile_graph.h"

#include <algorithm>

namespace espalier {
namespace {

/// From each node to those that wait for it, and whether the schedule breaks that order. A node is
/// a tile, or for a point outside tiles the complement of its position.
using Successors = std::map<int, std::map<int, bool>>;

Successors successorsIn(const Trace& trace) {
  const auto nodeOf = [&](int point) {
    return trace.points[point].tile >= 0 ? trace.points[point].tile : ~point;
  };
  Successors successors;
  for (const TraceArrow& arrow : trace.arrows)
    if (const int source = nodeOf(arrow.source), sink = nodeOf(arrow.sink); source != sink) {
      successors[source][sink] |= arrow.broken;
      successors[sink];
    }
  return successors;
}

/// The most tiles on any path that leads to each node; nothing if there is a cycle.
std::optional<std::map<int, int>> levelsOf(const Successors& successors) {
  std::map<int, int> waiting, levels;
  for (const auto& [node, next] : successors)
    for (const auto& [sink, broken] : next)
      ++waiting[sink];
  std::vector<int> ready;
  for (const auto& [node, next] : successors)
    if (!waiting.contains(node))
      ready.push_back(node);
  for (std::size_t done = 0; done < ready.size(); ++done) {
    const int node = ready[done];
    for (const auto& [sink, broken] : successors.at(node)) {
      levels[sink] = std::max(levels[sink], levels[node] + (node >= 0 ? 1 : 0));
      if (--waiting[sink] == 0)
        ready.push_back(sink);
    }
  }
  return ready.size() == successors.size() ? std::optional(levels) : std::nullopt;
}

/// An access whose element is not known has no arrows.
bool hidesDependences(const Trace& trace) {
  std::set<int> written, unknown;
  for (const TracePoint& point : trace.points)
    for (const TracedAccess& access : point.accesses) {
      if (access.writes)
        written.insert(access.array);
      if (access.cell < 0)
        unknown.insert(access.array);
    }
  return std::ranges::any_of(unknown, [&](int array) { return written.contains(array); });
}

} // namespace

std::map<int, int> tileOrder(const Trace& trace, const std::set<int>& tiles) {
  std::map<int, const TracePoint*> members; // Tiles are numbered as one thread would run them.
  for (const TracePoint& point : trace.points)
    if (tiles.contains(point.tile))
      members.try_emplace(point.tile, &point);
  std::map<int, int> order;
  std::vector<long> team; // A parallel loop, and the values of those around it.
  long thread = 0;
  int start = 0, number = 0, highest = 0;
  for (const auto& [tile, point] : members) {
    const std::vector<int>& loops = trace.nests[point->nest];
    const auto overTiles = std::find_if(loops.rbegin(), loops.rend(), [&](int loop) {
                             return trace.loops[loop].tile;
                           }).base();
    const auto parallel = std::find_if(loops.begin(), overTiles,
                                       [&](int loop) { return trace.loops[loop].parallel; });
    std::vector<long> own;
    const auto value = point->values.begin() + (parallel - loops.begin());
    if (parallel != overTiles) {
      own.assign(point->values.begin(), value);
      own.push_back(*parallel);
    }
    if (own.empty() || own != team)
      number = start = highest;
    else if (*value != thread)
      number = start;
    team = own;
    thread = own.empty() ? 0 : *value;
    highest = std::max(highest, order[tile] = ++number);
  }
  return order;
}

TileGraph tileGraph(const Trace& trace, const std::set<int>& tiles) {
  const Successors successors = successorsIn(trace);
  std::optional<std::map<int, int>> levels = levelsOf(successors);
  TileGraph graph{.cyclic = !levels};
  for (const auto& [source, next] : successors)
    for (const auto& [sink, broken] : next) {
      const auto leadsThere = [&, sink = sink](const auto& middle) {
        return tiles.contains(middle.first) && successors.at(middle.first).contains(sink);
      };
      if (tiles.contains(source) && tiles.contains(sink) &&
          (broken || graph.cyclic || std::ranges::none_of(next, leadsThere)))
        graph.edges.push_back({source, sink, broken});
    }
  if (!levels || hidesDependences(trace))
    return graph;
  std::set<int> used;
  for (const int tile : tiles)
    used.insert((*levels)[tile]);
  for (const int tile : tiles)
    graph.wavefronts[tile] =
        static_cast<int>(std::distance(used.begin(), used.find(levels->at(tile)))) + 1;
  return graph;
}

} // namespace espalier
