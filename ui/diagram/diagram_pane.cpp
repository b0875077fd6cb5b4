#include "ui/diagram/diagram_pane.h"

#include "core/engine/figures.h"
#include "ui/common/badge.h"
#include "ui/common/widgets.h"
#include "ui/figure/scene_painter.h"
#include "ui/figure/scene_view.h"
#include "ui/tree/loop_drag.h"

#include <QMouseEvent>
#include <QPainter>

namespace espalier::ui {

DiagramPane::DiagramPane(Desk& desk)
    : Pane("diagram", "Diagram"), desk_(desk), view_(new SceneView(desk, "Tree diagram")),
      raw_(toolButton("isl nodes", "Draw isl's own nodes")) {
  raw_->setAccessibleName("isl nodes in the diagram");
  raw_->setCheckable(true);
  addTool(raw_);
  addTool(view_->menuButton());
  setBody(column({view_}));

  view_->overlay = [this](QPainter& painter) { paintMarks(painter); };
  view_->pressed = [this](const QMouseEvent& event) {
    const TreeRow* row = rowAt(event.pos());
    if (row && !(event.button() == Qt::RightButton && desk_.selection.contains(*row))) {
      const std::vector<TreeRow> before = desk_.selection.rows();
      const bool adding = event.modifiers().testFlag(Qt::ControlModifier) && !before.empty();
      desk_.selection.select({adding ? &before.back() : nullptr, row});
    }
    return row != nullptr;
  };
  new LoopDrag(
      desk, view_, [this](const QPoint& point) { return rowAt(point); },
      [this](const TreeRow* target, Tone tone, const QString& text) {
        dropTarget_ = target ? target->target : "";
        dropTone_ = tone;
        dropText_ = text;
        view_->update();
      });
  connect(raw_, &QToolButton::toggled, this, &DiagramPane::invalidate);
  connect(&desk.snapshots, &Snapshots::treeChanged, this, &DiagramPane::invalidate);
  connect(&desk.selection, &Selection::changed, view_, qOverload<>(&QWidget::update));
}

QWidget* DiagramPane::view() const {
  return view_;
}

void DiagramPane::refresh() {
  const TreeView& tree = *desk_.snapshots.tree();
  if (tree.loops.empty())
    view_->setEmpty(desk_.snapshots.treeProblem());
  else
    view_->setScene(std::make_shared<Scene>(treeScene(tree, raw_->isChecked())));
}

const TreeRow* DiagramPane::rowAt(const QPoint& point) const {
  const Shape* shape = view_->shapeAt(point);
  if (!shape || shape->target.empty())
    return nullptr;
  return desk_.snapshots.find([&](const TreeRow& row) { return row.target == shape->target; });
}

void DiagramPane::paintMarks(QPainter& painter) const {
  const std::vector<std::string> selected = desk_.selection.targets();
  for (const Shape& shape : view_->scene().shapes) {
    const bool target = shape.target == dropTarget_;
    if (shape.target.empty() || (!target && std::ranges::count(selected, shape.target) == 0))
      continue;
    const QRectF box = outlineOf(shape).boundingRect().adjusted(-1, -1, 1, 1);
    QColor colour = target ? colourOf(dropTone_) : theme().accent;
    painter.setPen(QPen(colour, 2.5));
    colour.setAlphaF(0.12F);
    painter.setBrush(colour);
    painter.drawRoundedRect(box, shape.rounding + 1, shape.rounding + 1);
    if (target)
      drawBadge(painter, {dropText_, {}, colourOf(dropTone_), true}, box.right() + 10,
                box.top() - 3);
  }
}

} // namespace espalier::ui
