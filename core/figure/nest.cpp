#include "core/figure/nest.h"

#include <algorithm>

namespace espalier {
namespace {

std::vector<bool> namedIn(const Trace& trace, const std::set<std::string>& names) {
  std::vector<bool> named;
  for (const TracedStatement& statement : trace.statements)
    named.push_back(names.contains(statement.name));
  return named;
}

} // namespace

Trace onlyStatements(const Trace& trace, const std::set<std::string>& names, bool wholeTiles) {
  const std::vector<bool> named = namedIn(trace, names);
  std::set<int> tiles;
  for (const TracePoint& point : trace.points)
    if (wholeTiles && point.tile >= 0 && named[point.statement])
      tiles.insert(point.tile);

  // Statements and nests keep their positions, which give the colours, but only those that are
  // left have loops, which give the axes.
  Trace part{.sizes = trace.sizes,
             .reduced = trace.reduced,
             .note = trace.note,
             .statements = trace.statements,
             .arrays = trace.arrays,
             .loops = trace.loops,
             .nests = std::vector<std::vector<int>>(trace.nests.size()),
             .ticks = trace.ticks};
  std::vector<bool> present(trace.statements.size());
  std::vector<int> moved;
  for (const TracePoint& point : trace.points) {
    const bool stays = named[point.statement] || tiles.contains(point.tile);
    moved.push_back(stays ? static_cast<int>(part.points.size()) : -1);
    if (!stays)
      continue;
    part.points.push_back(point);
    present[point.statement] = true;
    if (part.nests[point.nest].empty())
      part.nests[point.nest] = trace.nests[point.nest];
  }
  for (const auto& [point, value] : trace.wrongValues)
    if (moved[point] >= 0)
      part.wrongValues[moved[point]] = value;
  for (std::size_t statement = 0; statement < present.size(); ++statement)
    if (!present[statement])
      part.statements[statement].iterators.clear();
  for (int position = 0; position < std::ssize(trace.arrows); ++position) {
    TraceArrow arrow = trace.arrows[position];
    arrow.source = moved[arrow.source];
    arrow.sink = moved[arrow.sink];
    if (arrow.source < 0 || arrow.sink < 0)
      continue;
    if (trace.stale && trace.stale->arrow == position)
      part.stale = {moved[trace.stale->point], static_cast<int>(part.arrows.size()),
                    trace.stale->text, trace.stale->values};
    part.arrows.push_back(arrow);
  }
  return part;
}

std::set<std::string> inSameNests(const Trace& trace, const std::set<std::string>& names) {
  const std::vector<bool> named = namedIn(trace, names);
  std::set<std::pair<int, int>> inLoop; // A statement, and an outermost loop.
  for (const TracePoint& point : trace.points)
    if (!trace.nests[point.nest].empty())
      inLoop.emplace(point.statement, trace.nests[point.nest].front());
  std::set<int> loops;
  for (const auto& [statement, loop] : inLoop)
    if (named[statement])
      loops.insert(loop);
  std::set<std::string> all = names;
  for (const auto& [statement, loop] : inLoop)
    if (loops.contains(loop))
      all.insert(trace.statements[statement].name);
  return all;
}

} // namespace espalier
