#include "core/figure/tiles.h"

#include "core/figure/tile_graph.h"
#include "core/model/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace espalier {
namespace {

/// More could not be read.
constexpr std::size_t mostNumbers = 400;

std::vector<Position> convexHull(std::vector<Position> points) {
  std::ranges::sort(points, {}, [](Position point) { return std::pair(point.x, point.y); });
  std::vector<Position> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t base = hull.size();
    for (const Position next : points) {
      while (hull.size() >= base + 2) {
        const Position last = hull.back();
        const Position before = hull[hull.size() - 2];
        if ((last.x - before.x) * (next.y - before.y) - (last.y - before.y) * (next.x - before.x) >
            1e-6)
          break;
        hull.pop_back();
      }
      hull.push_back(next);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

/// Round margins keep slanted tiles apart too.
std::vector<Position> outlineAround(const std::vector<Position>& centres, double pitch) {
  constexpr int sides = 16;
  const double reach = pitch * 0.33;
  std::vector<Position> corners;
  for (const auto [x, y] : centres.size() > 2 ? convexHull(centres) : centres)
    for (int side = 0; side < sides; ++side) {
      const double angle = 2 * std::numbers::pi * side / sides;
      corners.push_back({x + reach * std::cos(angle), y + reach * std::sin(angle)});
    }
  return convexHull(corners);
}

Position middleOf(const std::vector<Position>& points) {
  Position sum;
  for (const auto [x, y] : points)
    sum = {sum.x + x, sum.y + y};
  const auto count = static_cast<double>(points.size());
  return {sum.x / count, sum.y / count};
}

/// The corner of a cell that is nearest to the middle, where no dot can stand.
Position betweenDots(const std::vector<Position>& points, double pitch) {
  const auto snapped = [&](double wanted, double centre) {
    return centre + (std::floor((wanted - centre) / pitch + 0.01) + 0.5) * pitch;
  };
  const Position middle = middleOf(points);
  const auto spreads = [&](double Position::* along) {
    return std::ranges::any_of(points,
                               [&](Position one) { return one.*along != points[0].*along; });
  };
  // In a tile of one row or column, it stands between two dots of that.
  const bool wide = spreads(&Position::x), high = spreads(&Position::y);
  return {wide || !high ? snapped(middle.x, points.front().x) : middle.x,
          high ? snapped(middle.y, points.front().y) : middle.y};
}

std::set<int> idsOf(const PlacedTiles& tiles) {
  std::set<int> ids;
  for (const auto& [tile, points] : tiles.points)
    ids.insert(tile);
  return ids;
}

/// A number that would run into an earlier one is left out.
void addNumbers(const std::map<int, int>& order, const std::map<int, Position>& places,
                SpaceFigure& figure) {
  if (order.size() < 2 || order.size() > mostNumbers)
    return;
  std::vector<Label> numbers;
  std::set<int> distinct;
  for (const auto& [tile, number] : order) {
    distinct.insert(number);
    const Label label{places.at(tile),
                      std::to_string(number),
                      Label::Anchor::Middle,
                      {Role::Text},
                      11,
                      false,
                      true};
    if (std::ranges::none_of(numbers, [&](const Label& other) {
          return std::abs(other.at.x - label.at.x) < (other.width() + label.width()) / 2 &&
                 std::abs(other.at.y - label.at.y) < label.size;
        }))
      numbers.push_back(label);
  }
  std::ranges::move(numbers, std::back_inserter(figure.picture.labels));
  figure.captions.push_back(
      {distinct.size() < order.size()
           ? "Tiles run in the order of their numbers, and equal ones at once."
           : "Tiles run in the order of their numbers."});
}

Arrow arrowBetweenTiles(bool broken) {
  return {.paint = broken ? Paint{Role::Broken} : Paint{Role::Text, 0, 0.6},
          .width = broken ? 1.8 : 1.1};
}

/// It keeps clear of the numbers at both ends, and bends if it is broken, since one that is kept
/// may run the other way.
void addEdge(Position from, Position to, bool broken, Scene& scene) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  if (length < 4)
    return;
  const double clear = std::min(10 / length, 0.3);
  const auto at = [&](double share) {
    return Position{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
  };
  const double bend = broken ? 0.2 : 0;
  Arrow& arrow = scene.arrows.emplace_back(arrowBetweenTiles(broken));
  arrow.from = at(clear);
  arrow.control = {at(0.5).x + (to.y - from.y) * bend, at(0.5).y - (to.x - from.x) * bend};
  arrow.to = at(1 - clear);
}

std::string wavefrontNote(const TileGraph& graph) {
  if (graph.wavefronts.empty())
    return graph.cyclic ? "Some tiles wait for each other, so no order of them is legal."
                        : "Data decide what the tiles touch, so dependences are missing here.";
  std::map<int, int> sizes;
  int widest = 0;
  for (const auto& [tile, wavefront] : graph.wavefronts)
    widest = std::max(widest, ++sizes[wavefront]);
  if (sizes.size() == 1)
    return "None of these tiles waits for another.";
  if (widest == 1)
    return "Each tile waits for another, so no two can run at once.";
  return fmt::format("Colours show {}, each of up to {} tiles that could run at once.",
                     counted(sizes.size(), "wavefront"), widest);
}

} // namespace

void dropHiddenTiles(PlacedTiles& tiles) {
  using Cells = std::set<std::pair<double, double>>;
  std::map<int, Cells> cells;
  std::set<std::pair<long, int>> largestFirst;
  for (const auto& [tile, points] : tiles.points) {
    for (const auto [x, y] : points)
      cells[tile].emplace(x, y);
    largestFirst.emplace(-std::ssize(cells[tile]), tile);
  }
  Cells covered;
  for (const auto& [size, tile] : largestFirst) {
    const std::size_t before = covered.size();
    covered.merge(cells[tile]);
    if (covered.size() == before)
      tiles.points.erase(tile);
  }
}

void drawTileOutlines(const Trace& trace, const PlacedTiles& tiles, SpaceFigure& figure) {
  const std::map<int, int> order = tileOrder(trace, idsOf(tiles));
  std::map<int, Position> places;
  for (const auto& [tile, points] : tiles.points) {
    figure.picture.shapes.push_back({.corners = outlineAround(points, tiles.pitch),
                                     .fill = {Role::Tile, 0, 0.7},
                                     .stroke = {Role::Accent, 0, 0.55},
                                     .tip = fmt::format("Tile {}", order.at(tile))});
    places[tile] = betweenDots(points, tiles.pitch);
  }
  addNumbers(order, places, figure);
}

void drawWholeTiles(const Trace& trace, const PlacedTiles& tiles, bool dependences,
                    SpaceFigure& figure) {
  const std::map<int, int> order = tileOrder(trace, idsOf(tiles));
  const TileGraph graph = tileGraph(trace, idsOf(tiles));
  std::map<int, Position> places;
  for (const auto& [tile, points] : tiles.points) {
    Shape shape{.corners = outlineAround(points, tiles.pitch),
                .fill = {Role::Tile},
                .stroke = {Role::Accent, 0, 0.55},
                .tip = fmt::format("Tile {}", order.at(tile))};
    if (const auto found = graph.wavefronts.find(tile); found != graph.wavefronts.end()) {
      shape.fill = {Role::Statement, found->second - 1, 0.25};
      shape.stroke = {Role::Statement, found->second - 1, 0.8};
      shape.tip += fmt::format(", in wavefront {}", found->second);
    }
    figure.picture.shapes.push_back(shape);
    places[tile] = middleOf(points);
  }
  std::set<bool> drawn;
  for (const TileGraph::Edge& edge : graph.edges)
    if (dependences || edge.broken) {
      addEdge(places.at(edge.source), places.at(edge.sink), edge.broken, figure.picture);
      drawn.insert(edge.broken);
    }
  for (const bool broken : drawn)
    figure.captions.push_back({.text = broken ? "broken dependence" : "must run before",
                               .arrow = arrowBetweenTiles(broken)});
  addNumbers(order, places, figure);
  if (order.size() > 1)
    figure.captions.push_back({wavefrontNote(graph)});
}

} // namespace espalier
