#include "core/figure/diagram.h"

#include "core/figure/legend.h"

#include <algorithm>

namespace espalier {
namespace {

constexpr double margin = 14;
constexpr double gap = 16;
constexpr double edgeHeight = 26;
constexpr double textLine = 14;
constexpr int mostLetters = 46;

/// Its labels are placed from the middle of its upper edge.
struct Box {
  std::vector<Label> labels;
  double width = 0;
  double height = 0;
};

Box boxOf(const DiagramNode& node) {
  Box box{.height = textLine};
  const auto write = [&](Label label) {
    for (const std::string& line : wrappedLines(label.text, mostLetters)) {
      label.text = line;
      label.at.y = box.height;
      box.labels.push_back(label);
      box.width = std::max(box.width, label.width() + 22);
      box.height += textLine;
    }
  };
  write({.text = node.text, .anchor = Label::Anchor::Middle, .code = true});
  if (!node.badges.empty())
    write(
        {.text = node.badges, .anchor = Label::Anchor::Middle, .paint = {Role::Muted}, .size = 10});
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
  for (Label& label : box.labels) {
    label.at = {top.x, top.y + label.at.y};
    scene.labels.push_back(std::move(label));
  }

  const Position bottom{top.x, top.y + box.height};
  double left = top.x - widthOfChildren(node) / 2;
  for (const DiagramNode& child : node.children) {
    const double width = widthOf(child);
    const Position below{left + width / 2, bottom.y + edgeHeight};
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
