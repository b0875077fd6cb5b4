#include "core/figure/memory.h"

#include "core/figure/legend.h"

#include <QStringList>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace espalier {
namespace {

constexpr double spacing = 14;
constexpr double rowWidth = 760;
constexpr long mostCells = 12000; ///< Of one array.
constexpr long longestRow = 128;

/// Later ones hide earlier ones.
enum class Use { Never, Earlier, Cached, Read, Written };

Paint paintOf(Use use) {
  static const std::array<Paint, 5> paints = {
      {{Role::Surface}, {Role::Grid}, {Role::Cached}, {Role::Read}, {Role::Write}}};
  return paints.at(static_cast<std::size_t>(use));
}

std::vector<std::vector<Use>> usesAt(const Trace& trace, int tick, const CacheRun& cache) {
  std::vector<std::vector<Use>> uses;
  for (const std::vector<bool>& resident : cache.resident) {
    uses.emplace_back();
    for (long cell = 0; cell < std::min(std::ssize(resident), mostCells); ++cell)
      uses.back().push_back(resident[cell] ? Use::Cached : Use::Never);
  }
  for (const TracePoint& point : trace.points) {
    if (point.tick > tick)
      break;
    for (const TracedAccess& access : point.accesses)
      if (access.cell >= 0 && access.cell < std::ssize(uses[access.array])) {
        Use& use = uses[access.array][access.cell];
        use = std::max(use, point.tick < tick ? Use::Earlier
                            : access.writes   ? Use::Written
                                              : Use::Read);
      }
  }
  return uses;
}

/// How an array's cells are laid out: rows, in planes with a gap between them.
struct Grid {
  long columns = 1;
  long rowsInPlane = 1;
  double side = 0;

  Position cornerOf(long cell) const {
    const long row = cell / columns;
    const long plane = row / rowsInPlane;
    return {static_cast<double>(cell % columns) * side,
            (static_cast<double>(row) + 0.5 * static_cast<double>(plane)) * side};
  }
};

Grid gridOf(const TracedArray& array, double side) {
  const std::size_t rank = array.shape.size();
  return {rank > 0 ? std::clamp(array.shape.back(), 1L, longestRow) : 1,
          rank > 1 && array.shape.back() <= longestRow ? std::max(array.shape[rank - 2], 1L)
                                                       : mostCells,
          side};
}

void drawCells(const TracedArray& array, const std::vector<Use>& uses, const Grid& grid,
               Position corner, Scene& scene) {
  for (long cell = 0; cell < std::ssize(uses); ++cell) {
    const Position at{corner.x + grid.cornerOf(cell).x, corner.y + grid.cornerOf(cell).y};
    Shape shape = rectangle(at, grid.side - 1, grid.side - 1);
    shape.fill = paintOf(uses[cell]);
    shape.stroke = {uses[cell] == Use::Never ? Role::Grid : Role::None};
    shape.width = 0.5;
    shape.tip = array.element(cell);
    scene.shapes.push_back(std::move(shape));
    if (uses[cell] >= Use::Read)
      scene.labels.push_back({{at.x + grid.side / 2 - 0.5, at.y + grid.side / 2 - 0.5},
                              uses[cell] == Use::Read ? "r" : "w",
                              Label::Anchor::Middle,
                              {Role::Background},
                              grid.side * 0.7,
                              false,
                              true});
  }
}

} // namespace

Scene memoryScene(const Trace& trace, int tick, CacheShape cache) {
  Scene scene{.title = "Arrays and a simulated cache"};
  const CacheRun run = simulateCache(trace, cache, tick);
  const std::vector<std::vector<Use>> uses = usesAt(trace, tick, run);
  long widest = 1;
  for (const TracedArray& array : trace.arrays)
    widest = std::max(widest, gridOf(array, 0).columns);
  const double side = std::clamp(330.0 / static_cast<double>(widest), 5.0, 20.0);

  Position corner{spacing, spacing};
  double bottom = corner.y;
  for (std::size_t position = 0; position < trace.arrays.size(); ++position) {
    const TracedArray& array = trace.arrays[position];
    if (uses[position].empty())
      continue;
    const Grid grid = gridOf(array, side);
    Label heading{.text = array.label + (array.cells() > mostCells ? " (its start)" : ""),
                  .code = true,
                  .bold = true};
    const double width = std::max(static_cast<double>(grid.columns) * side, heading.width());
    if (corner.x > spacing && corner.x + width > rowWidth)
      corner = {spacing, bottom + spacing};
    heading.at = {corner.x, corner.y + 6};
    scene.labels.push_back(heading);
    drawCells(array, uses[position], grid, {corner.x, corner.y + 18}, scene);
    bottom = std::max(bottom, scene.shapes.back().corners[2].y);
    corner.x += width + 2 * spacing;
  }

  Legend legend(scene);
  const auto entry = [&](Use use, const std::string& text) {
    legend.add(Dot{.form = Dot::Form::Square, .paint = paintOf(use)}, text);
  };
  entry(Use::Read, "r: read now");
  entry(Use::Written, "w: written now");
  entry(Use::Cached, "in the cache");
  entry(Use::Earlier, "used earlier");
  legend.addNote(fmt::format("Simulated cache of {}: {} misses in {} accesses", cache.toString(),
                             run.misses, run.accesses));
  scene.fit();
  return scene;
}

Scene cacheScene(const CacheComparison& comparison) {
  constexpr double barLeft = 70;
  constexpr double longestBar = 290;
  constexpr double barHeight = 16;
  Scene scene{.title = "Misses in simulated caches, before and after"};
  if (!comparison.whyMisleading.empty()) {
    Legend(scene).addNote(comparison.whyMisleading);
    scene.fit();
    return scene;
  }
  long most = 1;
  for (const CacheComparison::Row& row : comparison.rows)
    most = std::max({most, row.before, row.after});
  const Paint before{Role::Dependence};
  const Paint after{Role::Accent};
  double y = spacing;
  for (int position = 0; const CacheComparison::Row& row : comparison.rows) {
    scene.labels.push_back({.at = {barLeft - 8, y + barHeight},
                            .text = fmt::format("{} KB", row.shape.bytes >> 10),
                            .anchor = Label::Anchor::End,
                            .bold = position++ == comparison.telling});
    for (const auto& [misses, paint, when] :
         {std::tuple(row.before, before, "before"), std::tuple(row.after, after, "after")}) {
      const double length = longestBar * static_cast<double>(misses) / static_cast<double>(most);
      scene.shapes.push_back(rectangle({barLeft, y}, std::max(length, 1.0), barHeight));
      scene.shapes.back().fill = paint;
      scene.labels.push_back({.at = {barLeft + length + 6, y + barHeight / 2},
                              .text = fmt::format("{} {}", misses, when),
                              .paint = {Role::Muted},
                              .size = 12});
      y += barHeight + 1;
    }
    y += 9;
  }
  Legend legend(scene);
  if (comparison.rows.empty()) {
    legend.addNote("There are no accesses to simulate.");
  } else {
    legend.addNote(fmt::format("Misses by size of cache, in {} accesses before and {} after.",
                               comparison.accessesBefore, comparison.accessesAfter),
                   Role::Text);
    for (const QString& sentence : QString::fromStdString(comparison.note).split(". "))
      legend.addNote(sentence.toStdString());
  }
  scene.fit();
  return scene;
}

} // namespace espalier
