#include "core/trace/timeline.h"

#include "core/model/isl_tools.h"
#include "core/trace/evaluator.h"

#include <algorithm>
#include <tuple>

namespace espalier {
namespace {

/// Whether the loops above the leaf are functions of the statements that reach it.
bool isPlain(const Tree& root, const Path& leaf) {
  const Tree* node = &root;
  for (const int position : leaf) {
    if (node->as<Extension>() || node->as<Expansion>())
      return false;
    node = &node->child(position);
  }
  return true;
}

} // namespace

Timeline::Timeline(const Program& program, const Tree& root, const Window& window) {
  for (const LoopRef& place : allLoops(root)) {
    const Loop& loop = loopAt(root, place);
    loops.push_back({loop.name(), toString(place), loop.parallel, tileSize(loop) > 0});
  }
  root.walk([&](const Tree& node, const Path& path) {
    if (node.type() != NodeType::Leaf)
      return;
    addNest(root, path);
    addPoints(program, root, path, window);
  });
  std::ranges::sort(points,
                    [&](const auto& first, const auto& second) { return less(first, second); });
  numberTiles();
  ticks = giveTicks(points.begin(), points.end(), 0, 0);
  if (ticks < std::ssize(points))
    std::ranges::sort(points, [&](const auto& first, const auto& second) {
      return first.tick != second.tick ? first.tick < second.tick : less(first, second);
    });
}

void Timeline::addNest(const Tree& root, const Path& leaf) {
  std::vector<int>& nest = nests.emplace_back();
  std::vector<Level>& levels = levels_.emplace_back();
  Path path;
  for (const int position : leaf) {
    const Tree& node = root.at(path);
    if (node.branches())
      levels.push_back({.child = position, .unordered = node.type() == NodeType::Set});
    for (int member = 0; node.as<Band>() && member < std::ssize(node.as<Band>()->loops); ++member) {
      const bool inLanes = node.as<Band>()->loops[member].vector;
      const auto loop =
          std::ranges::find(loops, toString(LoopRef{path, member}), &TracedLoop::path);
      levels.push_back({static_cast<int>(nest.size()), 0, loop->parallel, loop->parallel || inLanes,
                        loop->tile, inLanes});
      nest.push_back(static_cast<int>(loop - loops.begin()));
    }
    path.push_back(position);
  }
}

void Timeline::addPoints(const Program& program, const Tree& root, const Path& leaf,
                         const Window& window) {
  const int nest = static_cast<int>(nests.size()) - 1;
  const std::vector<LoopRef> around = loopsAbove(root, leaf);
  for (const isl::set& reaching : setsOf(instancesAt(root, leaf))) {
    const int statement = program.indexOf(reaching.space());
    if (statement < 0)
      continue;
    const isl::set instances = reaching.intersect(window.instances[statement]);
    if (instances.is_empty())
      continue;
    if (isPlain(root, leaf)) {
      std::vector<Evaluator> values;
      for (const LoopRef& loop : around)
        values.emplace_back(partOn(loopAt(root, loop).value, instances.space()), instances,
                            window.sizes);
      for (std::vector<long>& iteration : elementsOf(instances)) {
        TracePoint& point = points.emplace_back(TracePoint{statement, nest, std::move(iteration)});
        for (const Evaluator& value : values)
          point.values.push_back(value(point.iteration));
      }
      continue;
    }
    const isl::map timed = valuesAt(root, leaf, around).intersect_domain(instances).as_map();
    for (const std::vector<long>& both : elementsOf(timed.wrap())) {
      const auto split = both.begin() + instances.tuple_dim();
      points.push_back({statement, nest, {both.begin(), split}, {split, both.end()}});
    }
  }
}

long Timeline::timeAt(const TracePoint& point, std::size_t level) const {
  const Level& at = levels_[point.nest][level];
  return at.member < 0 ? at.child : point.values[at.member];
}

std::size_t Timeline::parting(const TracePoint& first, const TracePoint& second) const {
  std::size_t level = 0;
  while (level < levels_[first.nest].size() && timeAt(first, level) == timeAt(second, level))
    ++level;
  return level;
}

bool Timeline::less(const TracePoint& first, const TracePoint& second) const {
  if (const std::size_t level = parting(first, second); level < levels_[first.nest].size())
    return timeAt(first, level) < timeAt(second, level);
  return std::tie(first.statement, first.iteration) < std::tie(second.statement, second.iteration);
}

bool Timeline::precedes(const TracePoint& first, const TracePoint& second) const {
  const std::vector<Level>& levels = levels_[first.nest];
  const std::size_t level = parting(first, second);
  return less(first, second) && (level == levels.size() || !levels[level].unordered);
}

void Timeline::numberTiles() {
  int tiles = 0;
  const TracePoint* previous = nullptr;
  for (TracePoint& point : points) {
    const std::vector<Level>& levels = levels_[point.nest];
    const auto innermost =
        std::find_if(levels.rbegin(), levels.rend(), [](const Level& level) { return level.tile; });
    if (innermost == levels.rend())
      continue;
    const auto depth = static_cast<std::size_t>(levels.rend() - innermost);
    point.tile = previous && parting(*previous, point) >= depth ? previous->tile : tiles++;
    previous = &point;
  }
}

int Timeline::giveTicks(Points begin, Points end, std::size_t level, int start) {
  if (begin == end || level == levels_[begin->nest].size()) {
    for (; begin != end; ++begin)
      begin->tick = start++;
    return start;
  }
  const Level& own = levels_[begin->nest][level];
  std::vector<Points> iterations = {begin};
  while (iterations.back() != end) {
    const long time = timeAt(*iterations.back(), level);
    iterations.push_back(std::find_if(iterations.back(), end, [&](const TracePoint& point) {
      return timeAt(point, level) != time;
    }));
  }
  constexpr std::size_t drawnLanes = 4;
  const std::size_t count = iterations.size() - 1;
  int next = start;
  for (std::size_t at = 0; at < count; ++at) {
    const bool joinsVector = own.inLanes && at % drawnLanes > 0 && at < count - count % drawnLanes;
    start = own.parallel || joinsVector ? start : next;
    next = std::max(next, giveTicks(iterations[at], iterations[at + 1], level + 1, start));
  }
  return next;
}

} // namespace espalier
