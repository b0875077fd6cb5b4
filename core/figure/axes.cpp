#include "core/figure/axes.h"

#include "core/figure/space.h"

#include <algorithm>
#include <set>

namespace espalier {
namespace {

/// The names of the axes of each nest, or of each statement.
std::vector<std::vector<std::string>> namesOf(const Trace& trace, bool transformed) {
  std::vector<std::vector<std::string>> lists;
  if (!transformed) {
    for (const TracedStatement& statement : trace.statements)
      lists.push_back(statement.iterators);
    return lists;
  }
  for (const std::vector<int>& nest : trace.nests) {
    lists.emplace_back();
    for (const int loop : nest)
      lists.back().push_back(trace.loops[loop].name);
  }
  return lists;
}

/// The point to build a view around: the witness's sink, else the first of the deepest.
const TracePoint& focusOf(const Trace& trace, const TraceArrow* witness) {
  if (witness)
    return trace.points[witness->sink];
  return *std::ranges::max_element(trace.points, {},
                                   [](const TracePoint& point) { return point.iteration.size(); });
}

} // namespace

Coordinate::Coordinate(const Trace& trace, bool transformed, const std::string& axis)
    : transformed_(transformed) {
  for (const std::vector<std::string>& names : namesOf(trace, transformed)) {
    const auto found = std::ranges::find(names, axis);
    positions_.push_back(found == names.end() ? -1 : static_cast<int>(found - names.begin()));
  }
}

std::optional<long> Coordinate::of(const TracePoint& point) const {
  const int position = positions_[transformed_ ? point.nest : point.statement];
  if (position < 0)
    return {};
  return (transformed_ ? point.values : point.iteration)[position];
}

std::vector<Axis> axesOf(const Trace& trace, bool transformed) {
  std::multimap<std::size_t, std::vector<std::string>, std::greater<>> deepestFirst;
  for (const std::vector<std::string>& names : namesOf(trace, transformed))
    deepestFirst.emplace(names.size(), names);
  std::vector<Axis> axes;
  for (const auto& [depth, names] : deepestFirst)
    for (const std::string& name : names) {
      if (std::ranges::count(axes, name, &Axis::name) > 0)
        continue;
      const Coordinate coordinate(trace, transformed, name);
      std::set<long> values;
      for (const TracePoint& point : trace.points)
        if (const auto value = coordinate.of(point))
          values.insert(*value);
      const bool tile =
          transformed && std::ranges::find(trace.loops, name, &TracedLoop::name)->tile;
      if (!values.empty())
        axes.push_back({name, {values.begin(), values.end()}, tile});
    }
  return axes;
}

SpaceView defaultView(const Trace& trace, bool transformed) {
  SpaceView view{transformed};
  if (trace.points.empty())
    return view;
  const auto found = std::ranges::find_if(trace.arrows, &TraceArrow::witness);
  const TraceArrow* witness = found == trace.arrows.end() ? nullptr : &*found;
  const TracePoint& focus = focusOf(trace, witness);
  const TracePoint& other = witness ? trace.points[witness->source] : focus;

  struct Candidate {
    std::string name;
    std::optional<long> value;
    bool parts = false; ///< The witness's ends differ along it.
    int depth = 0;
  };
  std::vector<Candidate> candidates;
  for (const Axis& axis : axesOf(trace, transformed)) {
    const Coordinate coordinate(trace, transformed, axis.name);
    const auto value = coordinate.of(focus);
    const auto far = coordinate.of(other);
    if (!axis.tile && value)
      candidates.push_back(
          {axis.name, value, far && far != value, static_cast<int>(candidates.size())});
  }
  std::ranges::sort(candidates, {},
                    [](const Candidate& axis) { return std::pair(!axis.parts, axis.depth); });
  const std::size_t shown = std::min<std::size_t>(candidates.size(), 2);
  if (shown == 2 && candidates[0].depth > candidates[1].depth)
    std::swap(candidates[0], candidates[1]);
  if (shown > 0)
    view.across = candidates[shown - 1].name;
  if (shown == 2)
    view.down = candidates[0].name;
  for (std::size_t rest = shown; rest < candidates.size(); ++rest)
    if (!candidates[rest].parts)
      view.slice[candidates[rest].name] = *candidates[rest].value;
  return view;
}

} // namespace espalier
