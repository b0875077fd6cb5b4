#include "core/export/page_data.h"

#include "core/figure/slices.h"

#include <QByteArray>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace espalier {
namespace {

/// Each is drawn ahead, which takes a pass over all points.
constexpr std::size_t mostSlicesOnPage = 250;

/// All but its trace.
nlohmann::json stateJson(const Report& report, std::size_t position) {
  const Report::State& state = report.states[position];
  const Report::View& view = report.views.at(position);
  const bool timed = !state.measurements.empty() && state.measurements.back().verified &&
                     state.measurements.back().transformed.runs > 0;
  nlohmann::json json = {{"step", state.step},
                         {"verdict", state.verdict ? toString(state.verdict->kind) : ""},
                         {"whyNot", state.verdict ? state.verdict->reason : ""},
                         {"heading", report.headingAt(position)},
                         {"reason", state.reason},
                         {"speedup", timed ? describeSpeedup(state.measurements.back()) : ""},
                         {"whyNoCode", view.whyNoCode},
                         {"whyNoFigure", view.whyNoFigure},
                         {"code", nlohmann::json::array()},
                         {"tree", nlohmann::json::array()}};
  for (const CodeLine& line : view.code.lines)
    json["code"].push_back({{"text", line.text}, {"statement", line.statement}});
  for (const Report::Node& node : view.tree)
    json["tree"].push_back({{"depth", node.depth},
                            {"text", node.text},
                            {"marks", node.marks},
                            {"facts", node.facts},
                            {"statement", node.statement}});
  return json;
}

/// The statements, arrays and loops that the rows of a trace's tables refer to.
nlohmann::json namesJson(const Trace& trace) {
  nlohmann::json json;
  for (const char* list : {"statements", "arrays", "nests"})
    json[list] = nlohmann::json::array();
  for (const TracedStatement& statement : trace.statements)
    json["statements"].push_back({{"name", statement.name},
                                  {"text", statement.text},
                                  {"iterators", statement.iterators},
                                  {"lines", {statement.lines.first, statement.lines.last}}});
  for (const TracedArray& array : trace.arrays)
    json["arrays"].push_back(
        {{"label", array.label}, {"first", array.first}, {"shape", array.shape}});
  for (const std::vector<int>& nest : trace.nests) {
    nlohmann::json loops = nlohmann::json::array();
    for (const int loop : nest)
      loops.push_back({{"name", trace.loops[loop].name}, {"parallel", trace.loops[loop].parallel}});
    json["nests"].push_back(loops);
  }
  return json;
}

/// Bytes that are no UTF-8 become the replacement character.
std::string jsonText(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace

struct PageData::Numbering {
  std::vector<int> points;    ///< For each instance, its position in Trace::points.
  std::vector<long> instance; ///< The inverse.

  explicit Numbering(const Trace& trace) : points(trace.points.size()), instance(points.size()) {
    std::iota(points.begin(), points.end(), 0);
    std::ranges::sort(points, {}, [&](int point) {
      return std::tie(trace.points[point].statement, trace.points[point].iteration);
    });
    for (long next = 0; const int point : points)
      instance[point] = next++;
  }
};

PageData::PageData(const Report& report) {
  for (std::size_t position = 0; position < report.states.size(); ++position) {
    states_.push_back(stateJson(report, position));
    if (const std::optional<Trace>& trace = report.views[position].trace)
      states_.back()["trace"] = traceJson(*trace);
  }
  if (report.source)
    source_ = {{"text", report.source->text}, {"firstLine", report.source->firstLine}};
}

long PageData::addText(const std::string& text) {
  return pool_.try_emplace(text, std::ssize(pool_)).first->second;
}

long PageData::addTable(const Table& rows) {
  std::string text = "[";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += row == 0 ? "[" : ",[";
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      const long above = row > 0 && column < rows[row - 1].size() ? rows[row - 1][column] : 0;
      text += column == 0 ? "" : ",";
      text += std::to_string(rows[row][column] - above);
    }
    text += ']';
  }
  return addText(text + ']');
}

long PageData::addLook(Dot dot) {
  dot.centre = {};
  std::string outline;
  for (const auto [x, y] : dot.corners())
    outline += fmt::format("{}{:.1f},{:.1f}", outline.empty() ? 'M' : 'L', x, y);
  if (outline.empty())
    outline = fmt::format(
        "M{0:.1f},0A{0:.1f},{0:.1f} 0 0 0 -{0:.1f},0A{0:.1f},{0:.1f} 0 0 0 {0:.1f},0", dot.radius);
  return addText(fmt::format(R"({{"d":"{}Z","fill":"#{:06x}","radius":{:.1f}}})", outline,
                             colourOf(dot.paint, false), dot.radius));
}

long PageData::addDrawing(const Scene& scene) {
  addColours(scene);
  const std::string text = toSvg(scene);
  Table lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back({addText(text.substr(start, end - start))});
    start = end + 1;
  }
  return addTable(lines);
}

void PageData::addColours(const Scene& scene) {
  const auto add = [&](const Paint& paint) {
    darkOf_.try_emplace(colourOf(paint, false), colourOf(paint, true));
  };
  add({Role::Background});
  for (const Shape& shape : scene.shapes) {
    add(shape.fill);
    add(shape.stroke);
  }
  std::ranges::for_each(scene.arrows, add, &Arrow::paint);
  std::ranges::for_each(scene.dots, add, &Dot::paint);
  std::ranges::for_each(scene.labels, add, &Label::paint);
}

PageData::Json PageData::traceJson(const Trace& trace) {
  const Numbering numbering(trace);
  Table instances; // statement, iteration...
  Table accesses;  // writes, array, cell; for each access
  Table order;     // tick, nest, the values of the nest's variables...
  for (const int position : numbering.points) {
    const TracePoint& point = trace.points[position];
    instances.push_back({point.statement});
    std::ranges::copy(point.iteration, std::back_inserter(instances.back()));
    std::vector<long>& touched = accesses.emplace_back();
    for (const TracedAccess& access : point.accesses)
      touched.insert(touched.end(), {access.writes ? 1 : 0, access.array, access.cell});
    order.push_back({point.tick, point.nest});
    for (std::size_t depth = 0; const int loop : trace.nests[point.nest])
      order.back().push_back((trace.loops[loop].countsDown ? -1 : 1) * point.values[depth++]);
  }

  Table dependences; // source, sink, kind, array, cell
  Table broken;      // a row of `dependences`
  for (const TraceArrow& arrow : trace.arrows) {
    if (arrow.broken)
      broken.push_back({std::ssize(dependences)});
    dependences.push_back({numbering.instance[arrow.source], numbering.instance[arrow.sink],
                           static_cast<long>(arrow.kind), arrow.array, arrow.cell});
  }

  Json json = namesJson(trace);
  json.update({{"note", trace.note},
               {"ticks", trace.ticks},
               {"instances", addTable(instances)},
               {"accesses", addTable(accesses)},
               {"order", addTable(order)},
               {"dependences", addTable(dependences)},
               {"broken", addTable(broken)}});
  if (trace.stale)
    json["stale"] = {{"tick", trace.points[trace.stale->point].tick},
                     {"text", trace.stale->text + " " + trace.stale->values}};
  json["wrong"] = Json::array();
  for (const auto& [point, value] : trace.wrongValues)
    json["wrong"].push_back({numbering.instance[point], value});
  json["tiled"] = std::ranges::any_of(trace.loops, &TracedLoop::tile);
  for (const bool transformed : {true, false}) {
    Json view = viewJson(trace, numbering, transformed, json["statements"]);
    json["views"].push_back(std::move(view));
  }
  return json;
}

/// Also gives each of `statements` that has a dot its look.
PageData::Json PageData::viewJson(const Trace& trace, const Numbering& numbering, bool transformed,
                                  Json& statements) {
  SpaceView start = defaultView(trace, transformed);
  start.captions = false;
  const Slices slices = slicesOf(trace, start, mostSlicesOnPage);
  Json json = {{"first", slices.first}};
  const std::vector<Axis> axes = axesOf(trace, transformed);
  Position extent;
  for (const SpaceView& view : slices.views) {
    Scene scene = spaceScene(trace, view);
    extent = {std::max(extent.x, scene.width), std::max(extent.y, scene.height)};
    addColours(scene);
    Table dots; // instance, x and y in tenths, look; by tick
    std::map<std::pair<int, double>, long> looks;
    for (const Dot& dot : scene.dots) {
      if (dot.point < 0)
        continue;
      const int statement = trace.points[dot.point].statement;
      const auto [look, isNew] = looks.try_emplace({statement, dot.radius});
      if (isNew)
        statements[statement]["look"] = look->second = addLook(dot);
      dots.push_back({numbering.instance[dot.point], std::lround(10 * dot.centre.x),
                      std::lround(10 * dot.centre.y), look->second});
    }
    std::erase_if(scene.dots, [](const Dot& dot) { return dot.point >= 0; });
    const long whole = addDrawing(scene);
    std::erase_if(scene.arrows, [&](const Arrow& arrow) {
      return arrow.arrow >= 0 && !trace.arrows[arrow.arrow].broken;
    });
    std::vector<std::string> cuts;
    for (const Axis& axis : axes)
      if (view.slice.contains(axis.name))
        cuts.push_back(fmt::format("{} = {}", axis.name, view.slice.at(axis.name)));
    json["slices"].push_back({{"name", fmt::format("{}", fmt::join(cuts, ", "))},
                              {"dots", addTable(dots)},
                              {"whole", whole},
                              {"bare", addDrawing(scene)}});
  }
  json.update({{"width", std::ceil(extent.x)}, {"height", std::ceil(extent.y)}});
  return json;
}

std::string PageData::packed() const {
  std::vector<std::string> pool(pool_.size());
  for (const auto& [text, position] : pool_)
    pool[position] = text;
  const std::string text = jsonText({{"pool", pool}, {"states", states_}, {"source", source_}});
  // Qt puts the length before zlib's stream.
  constexpr int lengthBytes = 4;
  return qCompress(QByteArray::fromStdString(text)).mid(lengthBytes).toBase64().toStdString();
}

std::string PageData::darkColours() const {
  std::string rules;
  for (const auto& [light, dark] : darkOf_)
    for (const char* property : {"fill", "stroke"})
      rules += fmt::format("[{0}=\"#{1:06x}\"] {{ {0}: #{2:06x}; }}\n", property, light, dark);
  return rules;
}

} // namespace espalier
