#pragma once

#include <QColor>
#include <QPainter>
#include <QString>

namespace espalier::ui {

struct Badge {
  QString text;
  QString meaning;
  QColor colour;
  bool solid = false; ///< Set by a step or a fault, where the others only say what is possible.
};

qreal widthOf(const Badge& badge);
/// Paints a badge with its right edge at `right`, and returns its left edge.
qreal drawBadge(QPainter& painter, const Badge& badge, qreal right, qreal middle);

} // namespace espalier::ui
