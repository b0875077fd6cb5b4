#include "core/figure/scene.h"

#include <QString>
#include <fmt/format.h>

#include <array>

namespace espalier {
namespace {

std::string pointsOf(const std::vector<Position>& corners) {
  std::string text;
  for (const auto [x, y] : corners)
    text += fmt::format("{}{:.1f},{:.1f}", text.empty() ? "" : " ", x, y);
  return text;
}

class Writer {
public:
  explicit Writer(bool dark) : dark_(dark) {}

  std::string paint(const std::string& attribute, const Paint& paint) const {
    if (paint.role == Role::None)
      return fmt::format(R"( {}="none")", attribute);
    return fmt::format(R"( {}="#{:06x}")", attribute, colourOf(paint, dark_)) +
           (paint.opacity < 1 ? fmt::format(R"( {}-opacity="{:.2f}")", attribute, paint.opacity)
                              : "");
  }

  std::string operator()(const Shape& shape) const {
    const std::string element = shape.rounding > 0 ? "rect" : "polygon";
    std::string geometry = fmt::format(R"(points="{}")", pointsOf(shape.corners));
    if (shape.rounding > 0) {
      const auto [x, y] = shape.corners[0];
      geometry = fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{:g}")", x,
                             y, shape.corners[2].x - x, shape.corners[2].y - y, shape.rounding);
    }
    return fmt::format(R"(<{} {}{}{} stroke-width="{:g}"{})", element, geometry,
                       paint("fill", shape.fill), paint("stroke", shape.stroke), shape.width,
                       shape.tip.empty() ? "/>"
                                         : fmt::format("><title>{}</title></{}>",
                                                       escapeMarkup(shape.tip), element));
  }

  std::string operator()(const Arrow& arrow) const {
    std::string text = fmt::format(R"(<path d="M{} Q{}" fill="none"{} stroke-width="{:g}"{}/>)",
                                   pointsOf({arrow.from}), pointsOf({arrow.control, arrow.to}),
                                   paint("stroke", arrow.paint), arrow.width,
                                   arrow.dashed ? R"( stroke-dasharray="4 3")" : "");
    return arrow.head ? text + polygon(arrow.headCorners(), arrow.paint) : text;
  }

  std::string operator()(const Dot& dot) const {
    if (dot.form != Dot::Form::Circle)
      return polygon(dot.corners(), dot.paint);
    return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"{}/>)", dot.centre.x,
                       dot.centre.y, dot.radius, paint("fill", dot.paint));
  }

  std::string operator()(const Label& label) const {
    static constexpr std::array anchors = {"start", "middle", "end"};
    // Not every renderer knows dominant-baseline.
    const double baseline = label.at.y + 0.35 * label.size;
    return fmt::format(
        R"(<text x="{:.1f}" y="{:.1f}" font-size="{:g}" font-family="{}" text-anchor="{}"{}{}>{}</text>)",
        label.at.x, baseline, label.size, label.code ? "monospace" : "sans-serif",
        anchors.at(static_cast<std::size_t>(label.anchor)),
        label.bold ? R"( font-weight="bold")" : "", paint("fill", label.paint),
        escapeMarkup(label.text));
  }

private:
  std::string polygon(const std::vector<Position>& corners, const Paint& fill) const {
    return fmt::format(R"(<polygon points="{}"{}/>)", pointsOf(corners), paint("fill", fill));
  }

  bool dark_;
};

} // namespace

std::string toSvg(const Scene& scene, bool dark) {
  const Writer writer(dark);
  std::string text = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">)"
      "\n<title>{2}</title>\n"
      R"(<rect width="{0:.0f}" height="{1:.0f}"{3}/>)"
      "\n",
      scene.width, scene.height, escapeMarkup(scene.title),
      writer.paint("fill", {Role::Background}));
  const auto add = [&](const auto& parts) {
    for (const auto& part : parts)
      text += writer(part) + '\n';
  };
  add(scene.shapes);
  add(scene.arrows);
  add(scene.dots);
  add(scene.labels);
  return text + "</svg>\n";
}

std::string escapeMarkup(const std::string& text) {
  QString valid = QString::fromStdString(text);
  // XML has no way to write these.
  valid.removeIf([](QChar letter) { return letter < ' ' && letter != '\n' && letter != '\t'; });
  return valid.toHtmlEscaped().toStdString();
}

} // namespace espalier
