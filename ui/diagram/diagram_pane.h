#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QToolButton;

namespace espalier::ui {

class SceneView;

/// The schedule tree as nodes and edges, in which loops can be selected and dragged too.
class DiagramPane : public Pane {
public:
  explicit DiagramPane(Desk& desk);

  QWidget* view() const;

private:
  void refresh() override;
  const TreeRow* rowAt(const QPoint& point) const;
  void paintMarks(QPainter& painter) const;

  Desk& desk_;
  SceneView* view_;
  QToolButton* raw_;
  std::string dropTarget_;
  Tone dropTone_ = Tone::Neutral;
  QString dropText_;
};

} // namespace espalier::ui
