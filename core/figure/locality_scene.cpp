#include "core/figure/locality_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace espalier {
namespace {

constexpr double sideLeft = 14;
constexpr double sideWidth = 262;
constexpr double sideGap = 22;
constexpr double gridsTop = 56;
constexpr double gridsHeight = 330;
constexpr long mostDrawnCells = 16384; ///< Of one array.

/// Where an array's cells are drawn.
struct PlacedArray {
  int array = 0;
  Position corner;
  long columns = 1;
  long cells = 0;
};

struct ArrayFlow {
  std::vector<PlacedArray> arrays;
  double right = 0;
  double bottom = 0;
};

/// Lays the arrays out like words on lines, with cells of this side.
ArrayFlow flowArrays(const Trace& trace, double cell) {
  constexpr double heading = 17;
  constexpr double gap = 9;
  constexpr long widestRow = 128;
  // An array of one dimension is wrapped, at the width of any matrix beside it.
  long widestVector = 16;
  for (const TracedArray& array : trace.arrays)
    if (array.shape.size() > 1 || array.cells() > widestRow * 2)
      widestVector = std::max(widestVector, std::min(array.shape.back(), widestRow / 2));
  ArrayFlow flow;
  Position next;
  for (int position = 0; position < std::ssize(trace.arrays); ++position) {
    const TracedArray& array = trace.arrays[position];
    if (array.shape.empty() || array.cells() == 0)
      continue;
    const long columns =
        std::min(array.shape.back(), array.shape.size() == 1 ? widestVector : widestRow);
    const long cells = std::min(array.cells(), mostDrawnCells);
    const long rows = (cells + columns - 1) / columns;
    const double width = std::max(static_cast<double>(columns) * cell,
                                  Label{.text = array.label, .code = true}.width());
    if (next.x > 0 && next.x + width > sideWidth)
      next = {0, flow.bottom + gap};
    flow.arrays.push_back({position, {next.x, next.y + heading}, columns, cells});
    flow.right = std::max(flow.right, next.x + width);
    flow.bottom = std::max(flow.bottom, next.y + heading + static_cast<double>(rows) * cell);
    next.x += width + gap;
  }
  return flow;
}

/// The largest at which the arrays of both orders fit.
double cellSideFor(const Locality& locality) {
  constexpr double smallest = 1;
  double cell = 22;
  const auto fits = [&](const CacheReplay& replay) {
    const ArrayFlow flow = flowArrays(replay.trace, cell);
    return flow.right <= sideWidth && flow.bottom <= gridsHeight;
  };
  while (cell > smallest && !(fits(locality.before) && fits(locality.after)))
    cell *= 0.96;
  return cell;
}

long missesWithin(const CacheReplay& replay, int done) {
  return std::ranges::lower_bound(replay.misses, done, {}, &CacheMiss::point) -
         replay.misses.begin();
}

class LocalityPainter {
public:
  LocalityPainter(const Locality& locality, int done, int flash)
      : locality_(locality), done_(done), flash_(flash), cell_(cellSideFor(locality)) {}

  Scene paint() {
    paintSide(locality_.before, "Original", {Role::Muted}, sideLeft);
    paintSide(locality_.after, "Your order", {Role::Accent}, sideLeft + sideWidth + sideGap);
    paintKey();
    paintChart();
    scene_.fit();
    return std::move(scene_);
  }

private:
  void paintSide(const CacheReplay& replay, const std::string& name, Paint paint, double left) {
    const long all = std::ssize(replay.misses);
    scene_.labels.push_back(
        {.at = {left, 18}, .text = name, .paint = paint, .size = 14, .bold = true});
    scene_.labels.push_back(
        {.at = {left, 38},
         .text = done_ > 0 ? fmt::format("{} of {} misses", missesWithin(replay, done_), all)
                           : fmt::format("{} misses in all", all),
         .size = 13});
    const CacheRun run = simulateCache(replay.trace, locality_.cache, done_ - 1);
    const ArrayFlow flow = flowArrays(replay.trace, cell_);
    for (PlacedArray placed : flow.arrays) {
      placed.corner = {placed.corner.x + left, placed.corner.y + gridsTop};
      scene_.labels.push_back({.at = {placed.corner.x, placed.corner.y - 9},
                               .text = replay.trace.arrays[placed.array].label,
                               .code = true,
                               .bold = true});
      paintLines(replay, run, placed);
      paintAccesses(replay.trace, placed);
    }
    bottom_ = std::max(bottom_, gridsTop + flow.bottom);
  }

  Shape& addCells(const PlacedArray& placed, long first, long count) {
    const long row = first / placed.columns;
    return scene_.shapes.emplace_back(
        rectangle({placed.corner.x + static_cast<double>(first % placed.columns) * cell_,
                   placed.corner.y + static_cast<double>(row) * cell_},
                  static_cast<double>(count) * cell_, cell_));
  }

  void paintLines(const CacheReplay& replay, const CacheRun& run, const PlacedArray& placed) {
    const TracedArray& array = replay.trace.arrays[placed.array];
    std::map<long, int> missedAt;
    for (const CacheMiss& miss : replay.misses)
      if (miss.array == placed.array && miss.point < done_)
        missedAt[miss.line] = miss.point;
    const long perLine = locality_.cache.cellsPerLine(array);
    // A line that runs past the end of a row goes on in the next.
    for (long cell = 0, end = 0; cell < placed.cells; cell = end) {
      const long line = cell / perLine;
      end = std::min(
          {(line + 1) * perLine, (cell / placed.columns + 1) * placed.columns, placed.cells});
      const auto missed = missedAt.find(line);
      Shape& shape = addCells(placed, cell, end - cell);
      shape.fill = {missed == missedAt.end()           ? Role::Surface
                    : missed->second >= done_ - flash_ ? Role::Broken
                    : run.resident[placed.array][cell] ? Role::Cached
                                                       : Role::Grid};
      shape.stroke = {Role::Muted, 0, 0.45};
      shape.width = 0.5;
      shape.tip = fmt::format("The line from {}", array.element(line * perLine));
    }
  }

  void paintAccesses(const Trace& trace, const PlacedArray& placed) {
    if (done_ < 1 || done_ > std::ssize(trace.points))
      return;
    for (const TracedAccess& access : trace.points[done_ - 1].accesses)
      if (access.array == placed.array && access.cell >= 0 && access.cell < placed.cells)
        addCells(placed, access.cell, 1).fill = {Role::Text};
  }

  void paintKey() {
    bottom_ += 20;
    double left = sideLeft;
    for (const auto& [role, text] :
         {std::pair(Role::Text, "used now"), std::pair(Role::Broken, "a miss"),
          std::pair(Role::Cached, "in the cache"), std::pair(Role::Grid, "dropped from it")}) {
      scene_.shapes.push_back(rectangle({left, bottom_ - 5}, role == Role::Text ? 10 : 22, 10));
      scene_.shapes.back().fill = {role};
      scene_.labels.push_back(
          {.at = {scene_.shapes.back().corners[1].x + 5, bottom_}, .text = text});
      left = scene_.labels.back().at.x + scene_.labels.back().width() + 18;
    }
  }

  void addStroke(Position from, Position to, Paint paint, double width) {
    scene_.arrows.push_back({.from = from,
                             .control = {(from.x + to.x) / 2, (from.y + to.y) / 2},
                             .to = to,
                             .paint = paint,
                             .width = width,
                             .head = false});
  }

  void paintChart() {
    constexpr double height = 74;
    constexpr double left = sideLeft + 40;
    constexpr double width = 2 * sideWidth + sideGap - 40;
    constexpr int pieces = 48;
    const double base = bottom_ + 20 + height;
    const int instances = std::max(locality_.instances(), 1);
    const long most = std::max({std::ssize(locality_.before.misses),
                                std::ssize(locality_.after.misses), std::ptrdiff_t{1}});
    const auto at = [&](int done, long misses) {
      return Position{left + width * done / instances,
                      base - height * static_cast<double>(misses) / static_cast<double>(most)};
    };
    addStroke(at(0, 0), at(instances, 0), {Role::Grid}, 1);
    addStroke(at(0, 0), at(0, most), {Role::Grid}, 1);
    for (const long misses : {0L, most})
      scene_.labels.push_back(
          {{left - 6, at(0, misses).y}, std::to_string(misses), Label::Anchor::End, {Role::Muted}});
    for (const auto& [replay, role] :
         {std::pair(&locality_.before, Role::Muted), std::pair(&locality_.after, Role::Accent)}) {
      for (int piece = 0; piece < pieces; ++piece) {
        const int from = instances * piece / pieces;
        const int to = instances * (piece + 1) / pieces;
        addStroke(at(from, missesWithin(*replay, from)), at(to, missesWithin(*replay, to)), {role},
                  role == Role::Muted ? 3.5 : 2);
      }
      scene_.dots.push_back({.centre = at(done_, missesWithin(*replay, done_)), .paint = {role}});
    }
    scene_.labels.push_back(
        {{left + 8, base - height + 4}, "Misses so far", Label::Anchor::Start, {Role::Muted}});
    scene_.labels.push_back(
        {.at = {sideLeft, base + 18},
         .text = shortened(fmt::format("Simulated: one thread, a cache of {}. {}",
                                       locality_.cache.toString(), locality_.after.trace.note),
                           90),
         .paint = {Role::Muted}});
  }

  const Locality& locality_;
  int done_;
  int flash_;
  double cell_;
  double bottom_ = gridsTop;
  Scene scene_{.title = "A simulated cache under the original order and under the new one"};
};

} // namespace

Scene localityScene(const Locality& locality, int done, int flash) {
  return LocalityPainter(locality, done, flash).paint();
}

} // namespace espalier
