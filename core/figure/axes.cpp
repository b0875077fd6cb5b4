#include "core/figure/axes.h"

#include "core/figure/space.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace espalier {
namespace {

/// A loop or an iterator, and the axis that it lies on.
struct Member {
  std::string name;
  bool tile = false;
  bool countsDown = false;
  std::string axis = name;
};
using Members = std::vector<Member>;

/// Those of each nest, or of each statement. A member that the deepest nest does not have takes the
/// next of that nest's axes that is free, so that sibling nests are drawn on top of each other.
std::vector<Members> membersOf(const Trace& trace, bool transformed) {
  std::vector<Members> lists(transformed ? trace.nests.size() : trace.statements.size());
  for (std::size_t position = 0; position < lists.size(); ++position) {
    if (transformed)
      for (const int loop : trace.nests[position])
        lists[position].push_back(
            {trace.loops[loop].name, trace.loops[loop].tile, trace.loops[loop].countsDown});
    else
      for (const std::string& iterator : trace.statements[position].iterators)
        lists[position].push_back({iterator});
  }
  if (lists.empty())
    return lists;
  const Members deepest = *std::ranges::max_element(lists, {}, &Members::size);
  for (Members& members : lists)
    for (Member& member : members) {
      const auto free = std::ranges::find_if(deepest, [&](const Member& other) {
        return other.tile == member.tile &&
               std::ranges::count(members, other.axis, &Member::axis) == 0;
      });
      if (std::ranges::count(deepest, member.name, &Member::name) == 0 && free != deepest.end())
        member.axis = free->axis;
    }
  return lists;
}

/// The point to build a view around: the witness's sink, else the first of the deepest.
const TracePoint& focusOf(const Trace& trace, bool transformed, const TraceArrow* witness) {
  if (witness)
    return trace.points[witness->sink];
  return *std::ranges::max_element(trace.points, {}, [&](const TracePoint& point) {
    return (transformed ? point.values : point.iteration).size();
  });
}

/// Whether the innermost band of tile loops cuts the axis: whether the focus's tile holds fewer of
/// its values than there are in the same iteration of the loops around that band.
bool isCutIntoTiles(const Trace& trace, const TracePoint& focus, const Coordinate& axis) {
  const std::vector<int>& loops = trace.nests[focus.nest];
  const auto isTile = [&](int loop) { return trace.loops[loop].tile; };
  const auto innermost = std::find_if(loops.rbegin(), loops.rend(), isTile);
  const auto outer = loops.rend() - std::find_if_not(innermost, loops.rend(), isTile);
  std::set<long> own, all;
  for (const TracePoint& point : trace.points)
    if (point.nest == focus.nest && point.statement == focus.statement &&
        std::equal(point.values.begin(), point.values.begin() + outer, focus.values.begin())) {
      all.insert(*axis.of(point));
      if (point.tile == focus.tile)
        own.insert(*axis.of(point));
    }
  return own.size() < all.size();
}

/// Moves the slice to where it holds the most points, and stays where it is at a tie.
void moveToFullest(const Trace& trace, SpaceView& view) {
  std::vector<Coordinate> coordinates;
  std::vector<long> fullest;
  for (const auto& [axis, value] : view.slice) {
    coordinates.emplace_back(trace, view.transformed, axis);
    fullest.push_back(value);
  }
  std::map<std::vector<long>, int> counts;
  for (const TracePoint& point : trace.points) {
    std::vector<long> values;
    for (const Coordinate& coordinate : coordinates)
      if (const std::optional<long> value = coordinate.of(point))
        values.push_back(*value);
    if (values.size() == coordinates.size())
      ++counts[values];
  }
  for (const auto& [values, count] : counts)
    if (count > counts.at(fullest))
      fullest = values;
  for (std::size_t k = 0; auto& [axis, value] : view.slice)
    value = fullest[k++];
}

/// Any one value of a loop that is skewed along an axis meets only a short stretch of that axis, so
/// such a loop is seen through instead.
void dropThinSlices(const Trace& trace, SpaceView& view) {
  const Coordinate across(trace, view.transformed, view.across);
  const Coordinate down(trace, view.transformed, view.down);
  std::erase_if(view.slice, [&](const auto& cut) {
    const Coordinate held(trace, view.transformed, cut.first);
    std::set<std::pair<std::optional<long>, std::optional<long>>> all, met;
    for (const TracePoint& point : trace.points)
      if (const std::optional<long> value = held.of(point)) {
        all.emplace(across.of(point), down.of(point));
        if (value == cut.second)
          met.emplace(across.of(point), down.of(point));
      }
    return 2 * met.size() < all.size();
  });
}

/// Whether the least value of `inner` depends on `outer`.
bool startsElsewhere(const Trace& trace, const Coordinate& inner, const Coordinate& outer) {
  std::map<long, long> starts;
  for (const TracePoint& point : trace.points) {
    const std::optional<long> value = inner.of(point);
    if (const std::optional<long> line = outer.of(point); line && value) {
      long& start = starts.try_emplace(*line, *value).first->second;
      start = std::min(start, *value);
    }
  }
  return std::ranges::any_of(starts,
                             [&](const auto& one) { return one.second != starts.begin()->second; });
}

} // namespace

Coordinate::Coordinate(const Trace& trace, bool transformed, const std::string& axis)
    : transformed_(transformed) {
  std::vector<std::string> names;
  for (const Members& members : membersOf(trace, transformed)) {
    const auto found = std::ranges::find(members, axis, &Member::axis);
    positions_.push_back(found == members.end() ? -1 : static_cast<int>(found - members.begin()));
    signs_.push_back(found != members.end() && found->countsDown ? -1 : 1);
    if (found == members.end())
      continue;
    descends_ = found->countsDown && (descends_ || names.empty());
    if (std::ranges::count(names, found->name) == 0)
      names.push_back(found->name);
  }
  title_ = fmt::format("{}", fmt::join(names, ", "));
}

std::optional<long> Coordinate::of(const TracePoint& point) const {
  const int list = transformed_ ? point.nest : point.statement;
  const int position = positions_[list];
  if (position < 0)
    return {};
  return signs_[list] * (transformed_ ? point.values : point.iteration)[position];
}

std::vector<Axis> axesOf(const Trace& trace, bool transformed) {
  std::multimap<std::size_t, Members, std::greater<>> deepestFirst;
  for (const Members& members : membersOf(trace, transformed))
    deepestFirst.emplace(members.size(), members);
  std::vector<Axis> axes;
  for (const auto& [depth, members] : deepestFirst)
    for (const auto& [own, tile, countsDown, name] : members) {
      if (std::ranges::count(axes, name, &Axis::name) > 0)
        continue;
      const Coordinate coordinate(trace, transformed, name);
      std::set<long> values;
      for (const TracePoint& point : trace.points)
        if (const auto value = coordinate.of(point))
          values.insert(*value);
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
  const TracePoint& focus = focusOf(trace, transformed, witness);
  const TracePoint& other = witness ? trace.points[witness->source] : focus;

  struct Candidate {
    std::string name;
    std::optional<long> value;
    bool parts = false; ///< The witness's ends differ along it.
    int depth = 0;
    bool tiled = false;
  };
  std::vector<Candidate> candidates;
  for (const Axis& axis : axesOf(trace, transformed)) {
    const Coordinate coordinate(trace, transformed, axis.name);
    const auto value = coordinate.of(focus);
    const auto far = coordinate.of(other);
    if (!axis.tile && value)
      candidates.push_back({axis.name, value, far && far != value,
                            static_cast<int>(candidates.size()),
                            focus.tile >= 0 && isCutIntoTiles(trace, focus, coordinate)});
  }
  // A skew shows only between the new loop and the one that it leans along.
  std::set<std::string> leaning;
  for (const Candidate& inner : candidates)
    for (const Candidate& outer : candidates | std::views::take(inner.depth))
      if (leaning.empty() && inner.name.ends_with("_new") &&
          startsElsewhere(trace, {trace, transformed, inner.name},
                          {trace, transformed, outer.name}))
        leaning = {inner.name, outer.name};
  std::ranges::sort(candidates, {}, [&](const Candidate& axis) {
    return std::tuple(!axis.parts, !axis.tiled, !axis.tiled && !leaning.contains(axis.name),
                      axis.depth);
  });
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
  if (!witness) {
    moveToFullest(trace, view);
    dropThinSlices(trace, view);
  }
  return view;
}

} // namespace espalier
