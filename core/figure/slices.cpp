#include "core/figure/slices.h"

#include "core/figure/axes.h"

#include <algorithm>
#include <set>

namespace espalier {
namespace {

using Cut = std::map<std::string, long>;

/// A point lies in every slice that agrees with it on the axes that it has.
std::vector<Cut> cutsThrough(const Trace& trace, const SpaceView& start) {
  std::vector<std::pair<std::string, Coordinate>> axes;
  for (const auto& [axis, value] : start.slice)
    axes.emplace_back(axis, Coordinate(trace, start.transformed, axis));
  std::set<Cut> seen;
  std::vector<Cut> cuts;
  std::vector<Cut> partial;
  for (const TracePoint& point : trace.points) {
    Cut cut;
    for (const auto& [axis, coordinate] : axes)
      if (const std::optional<long> value = coordinate.of(point))
        cut.emplace(axis, *value);
    if (seen.insert(cut).second)
      (cut.size() == axes.size() ? cuts : partial).push_back(cut);
  }
  for (Cut& cut : partial)
    if (std::ranges::none_of(cuts,
                             [&](const Cut& other) { return std::ranges::includes(other, cut); })) {
      cut.insert(start.slice.begin(), start.slice.end());
      cuts.push_back(cut);
    }
  return cuts;
}

} // namespace

Slices slicesOf(const Trace& trace, const SpaceView& start, std::size_t most) {
  SpaceView view = start;
  std::vector<Cut> cuts = cutsThrough(trace, view);
  for (std::vector<Axis> axes = axesOf(trace, view.transformed);
       cuts.size() > most && !axes.empty(); axes.pop_back())
    if (view.slice.erase(axes.back().name) > 0)
      cuts = cutsThrough(trace, view);
  const auto first = static_cast<std::size_t>(std::ranges::find(cuts, view.slice) - cuts.begin());
  if (first == cuts.size())
    cuts.push_back(view.slice);
  Slices slices{.first = first};
  for (const Cut& cut : cuts)
    slices.views.emplace_back(view).slice = cut;
  return slices;
}

} // namespace espalier
