#include "core/figure/diagram.h"

#include <algorithm>

namespace espalier {
namespace {

constexpr double margin = 14;
constexpr double gap = 16;
constexpr double rowHeight = 66;
constexpr int mostLetters = 46;

struct Box {
  Label text;
  Label badges;
  double width = 0;
  double height = 0;
};

Box boxOf(const DiagramNode& node) {
  Box box{
      {.text = shortened(node.text, mostLetters), .anchor = Label::Anchor::Middle, .code = true},
      {.text = shortened(node.badges, mostLetters),
       .anchor = Label::Anchor::Middle,
       .paint = {Role::Muted},
       .size = 10}};
  box.width = std::max(box.text.width(), box.badges.width()) + 22;
  box.height = node.badges.empty() ? 28 : 42;
  return box;
}

double widthOf(const DiagramNode& node);

double widthOfChildren(const DiagramNode& node) {
  double width = -gap;
  for (const DiagramNode& child : node.children)
    width += widthOf(child) + gap;
  return width;
}

double widthOf(const DiagramNode& node) {
  return std::max(boxOf(node).width, widthOfChildren(node));
}

/// `top` is the middle of the node's upper edge.
void draw(const DiagramNode& node, Position top, Scene& scene) {
  Box box = boxOf(node);
  Shape shape = rectangle({top.x - box.width / 2, top.y}, box.width, box.height);
  shape.fill = {node.paint.role, node.paint.series, 0.1};
  shape.stroke = node.paint;
  shape.rounding = node.children.empty() ? 3 : 10;
  shape.tip = node.tip;
  shape.target = node.target;
  scene.shapes.push_back(shape);
  box.text.at = {top.x, top.y + 14};
  scene.labels.push_back(box.text);
  box.badges.at = {top.x, top.y + 31};
  if (!node.badges.empty())
    scene.labels.push_back(box.badges);

  const Position bottom{top.x, top.y + box.height};
  double left = top.x - widthOfChildren(node) / 2;
  for (const DiagramNode& child : node.children) {
    const double width = widthOf(child);
    const Position below{left + width / 2, top.y + rowHeight};
    scene.arrows.push_back({.from = bottom,
                            .control = {(bottom.x + below.x) / 2, (bottom.y + below.y) / 2},
                            .to = below,
                            .paint = {Role::Muted},
                            .head = false});
    draw(child, below, scene);
    left += width + gap;
  }
}

} // namespace

Scene diagramScene(const DiagramNode& root) {
  Scene scene{.title = "Schedule tree"};
  draw(root, {margin + widthOf(root) / 2, margin}, scene);
  scene.fit();
  return scene;
}

} // namespace espalier
