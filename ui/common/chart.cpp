#include "ui/common/chart.h"

#include "ui/common/text.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace espalier::ui {

double gridStep(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 4)));
  for (const double factor : {1, 2, 5})
    if (factor * power * 4 >= most)
      return factor * power;
  return 10 * power;
}

double drawValueAxis(QPainter& painter, const QRectF& area, double most,
                     const std::function<QString(double)>& label) {
  const qreal em = painter.fontMetrics().height();
  const double step = gridStep(most);
  const int lines = static_cast<int>(std::ceil(most / step));
  for (int line = 0; line <= lines; ++line) {
    const qreal y = std::round(area.bottom() - area.height() * line / lines) + 0.5;
    painter.setPen(theme().line);
    painter.drawLine(QLineF(area.left(), y, area.right(), y));
    painter.setPen(theme().muted);
    painter.drawText(QRectF(0, y - em / 2, area.left() - 5, em), Qt::AlignRight,
                     line == 0 ? "0" : label(line * step));
  }
  return lines * step;
}

void drawCross(QPainter& painter, const QPointF& centre, qreal arm) {
  for (const QPointF& half : {QPointF(arm, arm), QPointF(arm, -arm)})
    painter.drawLine(centre - half, centre + half);
}

PointChart::PointChart(const QString& name) {
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setMinimumHeight(90);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

std::optional<int> PointChart::pointedAt() const {
  return pointed_ >= 0 && pointed_ < count() ? std::optional(pointed_) : std::nullopt;
}

QFont PointChart::smallFont() const {
  return scaled(font(), 0.9);
}

qreal PointChart::em() const {
  return QFontMetrics(smallFont()).height();
}

int PointChart::pointAt(const QPointF& place) const {
  int nearest = -1;
  const auto distance = [&](int point) { return QLineF(place, placeOf(point).center()).length(); };
  for (int point = 0; point < count(); ++point)
    if (placeOf(point).contains(place) && (nearest < 0 || distance(point) < distance(nearest)))
      nearest = point;
  return nearest;
}

void PointChart::markPoint(int point) {
  if (std::exchange(pointed_, point) == point)
    return;
  setAccessibleDescription(pointedAt() ? describe(point) : QString());
  setCursor(pointedAt() ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

bool PointChart::event(QEvent* event) {
  if (event->type() == QEvent::Leave || event->type() == QEvent::FocusOut)
    markPoint(-1);
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int point = pointAt(QPointF(help->pos()));
  QToolTip::showText(help->globalPos(), point < 0 ? QString() : plainTip(describe(point)));
  return true;
}

void PointChart::mouseMoveEvent(QMouseEvent* event) {
  markPoint(pointAt(event->position()));
}

void PointChart::mouseReleaseEvent(QMouseEvent* event) {
  if (const int point = pointAt(event->position()); point >= 0 && event->button() == Qt::LeftButton)
    chosen(point);
}

void PointChart::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const int move = (key == Qt::Key_Right) - (key == Qt::Key_Left) +
                   rowLength() * ((key == Qt::Key_Down) - (key == Qt::Key_Up));
  if (move != 0 && count() > 0)
    markPoint(pointedAt() ? std::clamp(pointed_ + move, 0, count() - 1) : 0);
  else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && pointedAt())
    chosen(pointed_);
  else
    QWidget::keyPressEvent(event);
}

} // namespace espalier::ui
