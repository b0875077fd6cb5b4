#include "core/figure/space.h"

#include "core/figure/axes.h"
#include "core/figure/series.h"
#include "core/figure/tiles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

namespace espalier {
namespace {

constexpr std::size_t mostInLegend = 12;

/// Where the values of one axis stand. Points that lack the axis stand in a slot before the others.
class Ruler {
public:
  void note(std::optional<long> value) {
    if (value)
      values_.insert(*value);
    else
      gutter_ = true;
  }

  /// After all values are noted. The greatest stands first if the axis `descends`.
  void settle(bool descends) {
    descends_ = descends;
    for (const long value : values_)
      stride_ = std::gcd(stride_, value - *values_.begin());
    stride_ = std::max(stride_, 1L);
  }

  double slot(std::optional<long> value) const {
    const long steps =
        value ? std::abs(*value - (descends_ ? *values_.rbegin() : *values_.begin())) / stride_ : 0;
    return static_cast<double>(steps) + (value && gutter_ ? 1.3 : 0);
  }
  double slots() const {
    return values_.empty() ? 1 : slot(descends_ ? *values_.begin() : *values_.rbegin()) + 1;
  }

  /// In the order of their slots.
  std::vector<long> values() const {
    return descends_ ? std::vector(values_.rbegin(), values_.rend())
                     : std::vector(values_.begin(), values_.end());
  }

private:
  std::set<long> values_;
  long stride_ = 0;
  bool gutter_ = false;
  bool descends_ = false;
};

Dot dotFor(const Trace& trace, int statement) {
  const int series = seriesOf(trace.statements[statement].name, statement);
  return {.form = static_cast<Dot::Form>(series % 4), .paint = {Role::Statement, series}};
}

Arrow arrowFor(DependenceKind kind, bool broken, bool witness) {
  return {.paint =
              broken ? Paint{Role::Broken, 0, witness ? 1 : 0.75} : Paint{Role::Dependence, 0, 0.8},
          .width = witness  ? 3.2
                   : broken ? 1.7
                            : 0.9,
          .dashed = kind != DependenceKind::Flow && !witness};
}

class SpaceDrawer {
public:
  SpaceDrawer(const Trace& trace, const SpaceView& view)
      : trace_(trace), view_(view), places_(trace.points.size()) {}

  SpaceFigure draw() {
    scene_.title = fmt::format("Iteration space in {} coordinates",
                               view_.transformed ? "transformed" : "original");
    select();
    groupStatements();
    place();
    drawRulers();
    if (const PlacedTiles tiles = placeTiles(); view_.wholeTiles && !tiles.points.empty()) {
      scene_.dots.clear();
      drawWholeTiles(trace_, tiles, view_.dependences, figure_);
    } else {
      if (view_.order)
        drawOrder();
      drawArrows();
      addLegend();
      drawTileOutlines(trace_, tiles, figure_);
    }
    addSizes();
    scene_.fit();
    return std::move(figure_);
  }

private:
  struct Shown {
    int point = 0;
    std::optional<long> x;
    std::optional<long> y;
  };

  void select() {
    const Coordinate across(trace_, view_.transformed, view_.across);
    const Coordinate down(trace_, view_.transformed, view_.down);
    std::vector<std::pair<Coordinate, long>> slice;
    for (const auto& [axis, value] : view_.slice)
      if (axis != view_.across && axis != view_.down)
        slice.emplace_back(Coordinate(trace_, view_.transformed, axis), value);
    for (int position = 0; const TracePoint& point : trace_.points) {
      const Shown shown{position++, across.of(point),
                        view_.down.empty() ? point.statement : down.of(point)};
      // The rulers cover every slice, so that the picture stands still under a slider.
      columns_.note(shown.x);
      rows_.note(shown.y);
      if (std::ranges::all_of(slice, [&](const auto& cut) {
            return cut.first.of(point).value_or(cut.second) == cut.second;
          }))
        shown_.push_back(shown);
    }
    columns_.settle(across.descends());
    rows_.settle(down.descends());
  }

  Position centreOf(std::optional<long> x, std::optional<long> y) const {
    return {origin_.x + (columns_.slot(x) + 0.5) * pitch_,
            origin_.y + (rows_.slot(y) + 0.5) * pitch_};
  }

  /// A ring of many dots cannot be read, so the statements of one loop body then share the dot of
  /// the first. That would hide a dependence that is broken between them.
  void groupStatements() {
    constexpr std::size_t mostInRing = 4;
    std::map<int, int> nests;
    for (const Shown& shown : shown_)
      nests.emplace(trace_.points[shown.point].statement, trace_.points[shown.point].nest);
    const bool crowded = nests.size() > mostInRing && !view_.down.empty() &&
                         std::ranges::none_of(trace_.arrows, &TraceArrow::broken);
    std::map<std::vector<int>, int> firsts;
    for (const auto& [statement, nest] : nests)
      drawnAs_[statement] =
          crowded ? firsts.emplace(trace_.nests[nest], statement).first->second : statement;
  }

  /// Statements that share a spot stand in a ring around it.
  void place() {
    using Spot = std::pair<std::optional<long>, std::optional<long>>;
    std::map<Spot, std::set<int>> sharing;
    std::size_t crowd = 1;
    for (const Shown& shown : shown_) {
      std::set<int>& statements = sharing[{shown.x, shown.y}];
      statements.insert(drawnAs_.at(trace_.points[shown.point].statement));
      crowd = std::max(crowd, statements.size());
    }
    // The rows' title and names stand at the left.
    origin_.x = std::max(origin_.x, Label{.text = titleOf(view_.down), .bold = true}.width() + 30);
    for (const long row : view_.down.empty() ? rows_.values() : std::vector<long>())
      origin_.x = std::max(origin_.x, Label{.text = trace_.statements[row].name}.width() + 14);
    const double fitting = view_.room.x > 0
                               ? std::min((view_.room.x - origin_.x - 12) / columns_.slots(),
                                          (view_.room.y - origin_.y - 12) / rows_.slots())
                               : std::max(720 / std::max(columns_.slots(), rows_.slots()), 12.0);
    pitch_ = std::clamp(fitting, 5.0, crowd > 1 ? 58.0 : 44.0);
    radius_ = std::clamp(
        pitch_ * std::min(crowd > 1 ? 0.12 : 0.15, 0.55 / static_cast<double>(crowd)), 1.8, 5.5);
    for (const Shown& shown : shown_) {
      const int statement = drawnAs_.at(trace_.points[shown.point].statement);
      const std::set<int>& statements = sharing[{shown.x, shown.y}];
      const auto rank =
          static_cast<double>(std::distance(statements.begin(), statements.find(statement)));
      const double angle =
          std::numbers::pi * (1.25 + 2 * rank / static_cast<double>(statements.size()));
      const double ring = statements.size() > 1 ? pitch_ * 0.2 : 0;
      const Position centre = centreOf(shown.x, shown.y);
      Dot dot = dotFor(trace_, statement);
      dot.centre = {centre.x + ring * std::cos(angle), centre.y + ring * std::sin(angle)};
      dot.radius = radius_;
      dot.point = shown.point;
      places_[shown.point] = dot.centre;
      scene_.dots.push_back(dot);
    }
  }

  std::string titleOf(const std::string& axis) const {
    const bool parallel =
        view_.transformed && std::ranges::any_of(trace_.loops, [&](const TracedLoop& loop) {
          return loop.name == axis && loop.parallel;
        });
    return Coordinate(trace_, view_.transformed, axis).title() + (parallel ? " ∥" : "");
  }

  void drawRulers() {
    const auto number = [&](Position at, const std::string& text, Label::Anchor anchor) {
      scene_.labels.push_back({at, text, anchor, {Role::Muted}, 11});
    };
    double free = 0;
    for (const long x : columns_.values())
      if (const double at = centreOf(x, {}).x; at >= free) {
        number({at, origin_.y - 8}, std::to_string(x), Label::Anchor::Middle);
        free = at + std::max(scene_.labels.back().width() + 8, 24.0);
      }
    free = 0;
    for (const long y : rows_.values())
      if (const double at = centreOf({}, y).y; at >= free) {
        number({origin_.x - 8, at},
               view_.down.empty() ? trace_.statements[y].name : std::to_string(y),
               Label::Anchor::End);
        free = at + 15;
      }
    if (!view_.across.empty())
      scene_.labels.push_back(
          {.at = {origin_.x + 4, 9}, .text = titleOf(view_.across) + " →", .bold = true});
    if (!view_.down.empty())
      scene_.labels.push_back({.at = {origin_.x - 6, origin_.y - 10},
                               .text = titleOf(view_.down) + " ↓",
                               .anchor = Label::Anchor::End,
                               .bold = true});
  }

  PlacedTiles placeTiles() const {
    PlacedTiles tiles{.pitch = pitch_};
    for (const Shown& shown : shown_)
      if (const int tile = trace_.points[shown.point].tile; tile >= 0)
        tiles.points[tile].push_back(centreOf(shown.x, shown.y));
    dropHiddenTiles(tiles);
    return tiles;
  }

  /// Long arrows bend, so as not to run through the points between their ends.
  bool connect(int source, int sink, Arrow arrow) {
    if (!places_[source] || !places_[sink])
      return false;
    const Position from = *places_[source];
    const Position to = *places_[sink];
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (length < 2 * radius_)
      return false;
    const double bend = length > 1.6 * pitch_ ? std::min(0.25, pitch_ / length) : 0;
    arrow.control = {(from.x + to.x) / 2 + (to.y - from.y) * bend,
                     (from.y + to.y) / 2 - (to.x - from.x) * bend};
    const auto towardControl = [&](Position end) {
      const double share =
          (radius_ + 1) / std::hypot(arrow.control.x - end.x, arrow.control.y - end.y);
      return Position{end.x + (arrow.control.x - end.x) * share,
                      end.y + (arrow.control.y - end.y) * share};
    };
    arrow.from = towardControl(from);
    arrow.to = towardControl(to);
    scene_.arrows.push_back(arrow);
    return true;
  }

  void drawOrder() {
    for (std::size_t next = 1; next < shown_.size(); ++next)
      if (trace_.points[shown_[next - 1].point].tick < trace_.points[shown_[next].point].tick)
        connect(shown_[next - 1].point, shown_[next].point, {.paint = {Role::Accent, 0, 0.45}});
  }

  void drawArrows() {
    // One arrow for each pair of places: the witness, else a broken one, else a flow.
    std::map<std::array<double, 4>, int> best;
    const auto weight = [&](int position) {
      const TraceArrow& arrow = trace_.arrows[position];
      return std::tuple(arrow.witness, arrow.broken, arrow.kind == DependenceKind::Flow, position);
    };
    for (int position = 0; position < std::ssize(trace_.arrows); ++position) {
      const TraceArrow& arrow = trace_.arrows[position];
      const auto& from = places_[arrow.source];
      const auto& to = places_[arrow.sink];
      if (!from || !to || !(view_.dependences || arrow.broken))
        continue;
      if (!arrow.broken && trace_.points[arrow.source].iteration.empty() &&
          !trace_.points[arrow.sink].iteration.empty()) {
        drawn_.insert(Entry::Omitted);
        continue;
      }
      int& chosen = best.try_emplace({from->x, from->y, to->x, to->y}, position).first->second;
      if (weight(position) > weight(chosen))
        chosen = position;
    }
    std::vector<int> positions;
    for (const auto& [ends, position] : best)
      positions.push_back(position);
    std::ranges::sort(positions, {}, weight);
    // In a thicket the kept dependences fade, so that points and broken ones still stand out.
    const double crowding =
        static_cast<double>(positions.size()) / (3 * columns_.slots() * rows_.slots());
    for (const int position : positions) {
      const TraceArrow& link = trace_.arrows[position];
      Arrow arrow = arrowFor(link.kind, link.broken, link.witness);
      arrow.arrow = position;
      if (!link.broken)
        arrow.paint.opacity /= std::clamp(crowding, 1.0, 5.0);
      if (!connect(link.source, link.sink, arrow))
        continue;
      drawn_.insert(link.witness   ? Entry::Witness
                    : link.broken  ? Entry::Broken
                    : arrow.dashed ? Entry::Reuse
                                   : Entry::Flow);
      if (link.witness) {
        ring(link.source);
        ring(link.sink);
      }
    }
  }

  void ring(int point) {
    const double reach = radius_ + 4;
    Shape shape =
        rectangle({places_[point]->x - reach, places_[point]->y - reach}, 2 * reach, 2 * reach);
    shape.stroke = {Role::Broken};
    shape.width = 1.6;
    shape.rounding = reach;
    shape.tip = trace_.describe(point);
    scene_.shapes.push_back(shape);
  }

  void addLegend() {
    std::vector<Caption>& captions = figure_.captions;
    std::map<int, std::vector<std::string>> groups;
    for (const auto& [statement, first] : drawnAs_)
      groups[first].push_back(trace_.statements[statement].name);
    for (const auto& [first, names] : groups)
      if (captions.size() < mostInLegend)
        captions.push_back({.text = names.size() > mostInLegend
                                        ? fmt::format("{} and {} more", names[0], names.size() - 1)
                                        : fmt::format("{}", fmt::join(names, ", ")),
                            .dot = dotFor(trace_, first),
                            .code = names.size() == 1 ? trace_.statements[first].text : ""});
    if (groups.size() > mostInLegend)
      captions.push_back({fmt::format("and {} more", groups.size() - mostInLegend)});
    const auto add = [&](Entry entry, const Arrow& sample, const std::string& text) {
      if (drawn_.contains(entry))
        captions.push_back({.text = text, .arrow = sample});
    };
    add(Entry::Flow, arrowFor(DependenceKind::Flow, false, false),
        trace_.arrays.empty() ? "dependence" : "flow dependence");
    add(Entry::Reuse, arrowFor(DependenceKind::Anti, false, false), "anti or output dependence");
    add(Entry::Broken, arrowFor(DependenceKind::Flow, true, false), "broken dependence");
    if (const auto witness = std::ranges::find_if(trace_.arrows, &TraceArrow::witness);
        witness != trace_.arrows.end())
      add(Entry::Witness, arrowFor(witness->kind, true, true),
          fmt::format("witness: {} must run before {}", trace_.name(witness->source),
                      trace_.name(witness->sink)));
    if (drawn_.contains(Entry::Omitted))
      captions.push_back({"Arrows into the loops from statements before them are left out."});
  }

  void addSizes() {
    std::string note = trace_.points.empty() ? "No instance runs. " + trace_.note : trace_.note;
    std::vector<std::string> held;
    for (const auto& [axis, value] : view_.slice)
      if (axis != view_.across && axis != view_.down)
        held.push_back(fmt::format("{} = {}", axis, value));
    if (!held.empty())
      note += fmt::format("{}slice {}", note.empty() ? "" : "; ", fmt::join(held, ", "));
    if (!note.empty())
      figure_.captions.push_back({note});
  }

  enum class Entry { Flow, Reuse, Broken, Witness, Omitted };

  const Trace& trace_;
  const SpaceView& view_;
  SpaceFigure figure_;
  Scene& scene_ = figure_.picture;
  Position origin_{40, 36}; ///< Of the grid's corner.
  std::vector<Shown> shown_;
  std::vector<std::optional<Position>> places_; ///< For each point of the trace.
  std::map<int, int> drawnAs_; ///< For each statement that is shown: the one whose dot it has.
  std::set<Entry> drawn_;
  Ruler columns_;
  Ruler rows_;
  double pitch_ = 0;
  double radius_ = 0;
};

} // namespace

SpaceFigure spaceFigure(const Trace& trace, const SpaceView& view) {
  return SpaceDrawer(trace, view).draw();
}

Scene spaceScene(const Trace& trace, const SpaceView& view) {
  SpaceFigure figure = spaceFigure(trace, view);
  return view.captions ? withCaptions(std::move(figure.picture), figure.captions)
                       : std::move(figure.picture);
}

} // namespace espalier
