#pragma once

#include "ui/document/desk.h"

#include <QWidget>

namespace espalier::ui {

/// Lets one loop be dragged onto another in a view of the tree: nested loops are interchanged, and
/// others fused. The verdict is previewed before the drop.
class LoopDrag : public QObject {
public:
  using Locate = std::function<const TreeRow*(const QPoint&)>;
  /// Shows `target`, which may be null, as the place of a drop.
  using Mark = std::function<void(const TreeRow* target, Tone tone, const QString& text)>;

  LoopDrag(Desk& desk, QWidget* surface, Locate locate, Mark mark);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  void hover(const TreeRow* row);
  void showTarget();
  void end();
  std::string step() const;

  Desk& desk_;
  QWidget* surface_;
  Locate locate_;
  Mark mark_;
  QPoint pressed_;
  bool dragging_ = false;
  const TreeRow* source_ = nullptr;
  const TreeRow* target_ = nullptr;
};

} // namespace espalier::ui
