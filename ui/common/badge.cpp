#include "ui/common/badge.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QApplication>

#include <cmath>

namespace espalier::ui {

qreal widthOf(const Badge& badge) {
  const QFontMetrics metrics(scaled(QApplication::font(), 0.85));
  return metrics.horizontalAdvance(badge.text) + (metrics.height() + 2) * 0.8;
}

qreal drawBadge(QPainter& painter, const Badge& badge, qreal right, qreal middle) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(scaled(QApplication::font(), 0.85));
  const qreal height = painter.fontMetrics().height() + 2;
  const qreal width = widthOf(badge);
  const QRectF pill(right - width, std::round(middle - height / 2), width, height);
  painter.setPen(Qt::NoPen);
  painter.setBrush(badge.solid ? badge.colour : tint(badge.colour));
  painter.drawRoundedRect(pill, height / 2, height / 2);
  painter.setPen(badge.solid ? theme().base : badge.colour);
  painter.drawText(pill, Qt::AlignCenter, badge.text);
  return pill.left();
}

} // namespace espalier::ui
