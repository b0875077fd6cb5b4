#include "core/figure/scene.h"

#include <QString>

#include <algorithm>
#include <array>
#include <cmath>

namespace espalier {

std::uint32_t colourOf(const Paint& paint, bool dark) {
  using Pair = std::array<std::uint32_t, 2>;
  // Red is kept for what is broken.
  static constexpr std::array<Pair, 6> series = {{{0x1f6fc5, 0x62aaf5},
                                                  {0xd98200, 0xf5b342},
                                                  {0x14906f, 0x45cfa5},
                                                  {0x9357c9, 0xc09af0},
                                                  {0x7a6a3a, 0xc9bb8a},
                                                  {0x1596ad, 0x63d3e6}}};
  const auto pick = [&](Pair pair) { return pair[dark ? 1 : 0]; };
  switch (paint.role) {
  case Role::None:
  case Role::Background:
    return pick({0xffffff, 0x1e2126});
  case Role::Text:
    return pick({0x1f242b, 0xe4e7ec});
  case Role::Muted:
    return pick({0x646c78, 0x9aa3b0});
  case Role::Grid:
    return pick({0xd9dde3, 0x3a404a});
  case Role::Surface:
    return pick({0xf6f7f9, 0x282c33});
  case Role::Accent:
  case Role::Read:
    return pick(series[0]);
  case Role::Tile:
    return pick({0xe9f0fa, 0x27344a});
  case Role::Statement:
    return pick(series[static_cast<std::size_t>(paint.series) % series.size()]);
  case Role::Dependence:
    return pick({0x77808d, 0x939caa});
  case Role::Broken:
    return pick({0xd32f2f, 0xff6b6b});
  case Role::Write:
    return pick(series[1]);
  case Role::Cached:
    return pick({0xa9e0c5, 0x2c6650});
  }
  return 0;
}

Shape rectangle(Position corner, double width, double height) {
  const auto [x, y] = corner;
  return {.corners = {corner, {x + width, y}, {x + width, y + height}, {x, y + height}}};
}

std::vector<Position> Arrow::headCorners() const {
  const double angle = std::atan2(to.y - control.y, to.x - control.x);
  const double length = std::min(3.5 + 2 * width, std::hypot(to.x - from.x, to.y - from.y) * 0.6);
  const auto back = [&](double turn) {
    return Position{to.x - length * std::cos(angle + turn), to.y - length * std::sin(angle + turn)};
  };
  return {to, back(0.42), back(-0.42)};
}

std::vector<Position> Dot::corners() const {
  const auto [x, y] = centre;
  const double narrow = radius * 0.9;
  const double wide = radius * 1.25;
  switch (form) {
  case Form::Square:
    return rectangle({x - narrow, y - narrow}, 2 * narrow, 2 * narrow).corners;
  case Form::Diamond:
    return {{x, y - wide}, {x + wide, y}, {x, y + wide}, {x - wide, y}};
  case Form::Triangle:
    return {{x, y - wide}, {x + wide, y + narrow}, {x - wide, y + narrow}};
  case Form::Circle:
    break;
  }
  return {};
}

double Label::width() const {
  const auto letters = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  return static_cast<double>(letters) * size * (code || bold ? 0.61 : 0.54);
}

void Scene::fit() {
  constexpr double margin = 14;
  width = height = 0;
  const auto hold = [&](Position position) {
    width = std::max(width, position.x + margin);
    height = std::max(height, position.y + margin);
  };
  for (const Shape& shape : shapes)
    std::ranges::for_each(shape.corners, hold);
  for (const Arrow& arrow : arrows)
    hold({(arrow.from.x + 2 * arrow.control.x + arrow.to.x) / 4,
          (arrow.from.y + 2 * arrow.control.y + arrow.to.y) / 4});
  for (const Dot& dot : dots)
    hold({dot.centre.x + dot.radius, dot.centre.y + dot.radius});
  for (const Label& label : labels) {
    const double share = label.anchor == Label::Anchor::Start    ? 1
                         : label.anchor == Label::Anchor::Middle ? 0.5
                                                                 : 0;
    hold({label.at.x + share * label.width(), label.at.y + label.size / 2});
  }
}

std::string shortened(const std::string& text, int letters) {
  const QString line = QString::fromStdString(text).simplified();
  return (line.size() <= letters ? line : line.left(letters - 1) + QChar(0x2026)).toStdString();
}

} // namespace espalier
