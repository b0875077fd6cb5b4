#include "ui/runtime/roofline_plot.h"

#include "ui/common/text.h"
#include "ui/runtime/plots.h"

#include <QPainter>

namespace espalier::ui {

RooflinePlot::RooflinePlot(Document& document) : PointChart("Roofline"), document_(document) {
  chosen = [this](int point) { document_.goTo(points_.at(point).state); };
}

void RooflinePlot::setRun(const Measurement* run) {
  const History& history = document_.history();
  points_.clear();
  if (run) {
    points_.push_back({History::original, "original", run->explanation->before.roofline});
    for (int state = 0; state < history.size(); ++state)
      if (const Measurement* other = comparableRun(history.at(state), *run);
          other && other->explanation && state != history.current())
        points_.push_back({state, stateLabel(history, state), other->explanation->after.roofline});
    points_.push_back({history.current(), stateLabel(history, history.current()),
                       run->explanation->after.roofline});
  }
  const auto placeable = [](const Point& point) {
    const Roofline& own = point.roofline;
    return own.gflops > 0 && own.gbs > 0 && own.peakGflops > 0 && own.bandwidthGbs > 0;
  };
  if (!std::ranges::all_of(points_, placeable))
    points_.clear();

  QPolygonF all;
  QStringList spoken;
  for (const Point& point : points_) {
    const Roofline& own = point.roofline;
    all << QPointF(std::log10(own.intensity()), std::log10(own.gflops))
        << QPointF(std::log10(own.peakGflops / own.bandwidthGbs), std::log10(own.peakGflops));
    spoken << describe(static_cast<int>(spoken.size()));
  }
  // The roof's label needs room above it.
  range_ = all.boundingRect().adjusted(-0.7, -0.3, 0.7, 0.1 + 0.2 * all.boundingRect().height());
  setAccessibleDescription(spoken.join(' '));
  setMinimumHeight(static_cast<int>(9 * em()));
  setMaximumHeight(static_cast<int>(22 * em()));
  setVisible(!points_.empty());
  update();
}

QString RooflinePlot::describe(int point) const {
  const Roofline& own = points_.at(point).roofline;
  return points_[point].label + ": bound by " + qs(toString(own.bound)) + ", with " +
         QString::number(own.intensity(), 'g', 3) + " operations for each byte from " +
         qs(own.level) + ". " + qs(describeHeadroom(own));
}

QRectF RooflinePlot::area() const {
  return QRectF(rect()).adjusted(2.4 * em(), 2, -2, -1.2 * em());
}

QPointF RooflinePlot::at(double intensity, double gflops) const {
  return {area().left() + area().width() * (std::log10(intensity) - range_.left()) / range_.width(),
          area().bottom() -
              area().height() * (std::log10(gflops) - range_.top()) / range_.height()};
}

QRectF RooflinePlot::placeOf(int point) const {
  const Roofline& own = points_.at(point).roofline;
  return {at(own.intensity(), own.gflops) - QPointF(7, 7), QSizeF(14, 14)};
}

void RooflinePlot::drawAxes(QPainter& painter) const {
  const QRectF inside = area();
  const QString unit = "FLOP/byte";
  const qreal unitLeft = inside.right() - painter.fontMetrics().horizontalAdvance(unit);
  for (int power = static_cast<int>(std::ceil(range_.left())); power < range_.right(); ++power) {
    const qreal x = at(std::pow(10, power), 1).x();
    painter.setPen(theme().line);
    painter.drawLine(QLineF(x, inside.top(), x, inside.bottom()));
    painter.setPen(theme().muted);
    if (x + em() < unitLeft)
      painter.drawText(QRectF(x - 3 * em(), inside.bottom() + 2, 6 * em(), em()), Qt::AlignCenter,
                       QString::number(std::pow(10, power)));
  }
  for (int power = static_cast<int>(std::ceil(range_.top())); power < range_.bottom(); ++power) {
    const qreal y = at(1, std::pow(10, power)).y();
    painter.setPen(theme().line);
    painter.drawLine(QLineF(inside.left(), y, inside.right(), y));
    painter.setPen(theme().muted);
    painter.drawText(QRectF(0, std::max(y - em() / 2, 0.0), inside.left() - 4, em()),
                     Qt::AlignRight | Qt::AlignVCenter, QString::number(std::pow(10, power)));
  }
  painter.drawText(QRectF(0, inside.bottom() + 2, inside.right(), em()), Qt::AlignRight, unit);

  painter.setPen(theme().border);
  painter.drawRect(inside);
}

void RooflinePlot::drawRoof(QPainter& painter, const Roofline& roofline, bool main) const {
  const double least =
      std::pow(10, std::max(range_.left(), range_.top() - std::log10(roofline.bandwidthGbs)));
  const QPointF foot = at(least, least * roofline.bandwidthGbs);
  const QPointF ridge = at(roofline.peakGflops / roofline.bandwidthGbs, roofline.peakGflops);
  painter.setPen(QPen(main ? theme().text : theme().faint, main ? 1.6 : 1,
                      main ? Qt::SolidLine : Qt::DashLine));
  painter.drawPolyline(QPolygonF({foot, ridge, {area().right(), ridge.y()}}));
  if (!main)
    return;
  painter.setPen(theme().muted);
  painter.drawText(QRectF(0, ridge.y() - em() - 1, area().right() - 4, em()), Qt::AlignRight,
                   QString("%1 GFLOP/s, %2")
                       .arg(roofline.peakGflops, 0, 'f', 0)
                       .arg(counted(roofline.threads, "thread")));
  const QLineF slope(foot, ridge);
  painter.save();
  painter.translate(slope.center());
  painter.rotate(-slope.angle());
  painter.drawText(
      QRectF(-10 * em(), -em() - 1, 20 * em(), em()), Qt::AlignCenter,
      QString("%1, %2 GB/s").arg(qs(roofline.level)).arg(roofline.bandwidthGbs, 0, 'f', 0));
  painter.restore();
}

void RooflinePlot::drawPoints(QPainter& painter) const {
  const QPointF first = placeOf(0).center();
  const QPointF last = placeOf(count() - 1).center();
  painter.setPen(QPen(theme().faint, 1, Qt::DotLine));
  painter.drawLine(first, last);
  for (int point = 0; point < count(); ++point) {
    const bool own = point == count() - 1;
    painter.setPen(point == pointedAt() ? QPen(theme().text, 1.5) : QPen(theme().base));
    painter.setBrush(point == 0 ? theme().muted : tint(theme().accent, own ? 1 : 0.45));
    painter.drawEllipse(placeOf(point).center(), own ? 5 : 4, own ? 5 : 4);
  }
  // The two labels go to different sides, so that they are apart even where the points are not.
  for (const int point : {0, count() - 1}) {
    const QString text =
        painter.fontMetrics().elidedText(points_[point].label, Qt::ElideRight, width() / 3);
    const qreal length = painter.fontMetrics().horizontalAdvance(text);
    const QPointF centre = placeOf(point).center();
    const bool left = (point == 0) == (first.x() <= last.x());
    QPointF corner = centre + QPointF(left ? -length - 8 : 8, -em() / 4);
    if (corner.x() < area().left() + 2 || corner.x() + length > area().right() - 2)
      corner = {std::clamp(corner.x(), area().left() + 2,
                           std::max(area().right() - length - 2, area().left() + 2)),
                centre.y() + 4};
    painter.setPen(point == 0 ? theme().muted : theme().accent);
    painter.drawText(QRectF(corner, QSizeF(length + 2, em())), text);
  }
}

void RooflinePlot::paintEvent(QPaintEvent*) {
  if (points_.empty())
    return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  drawAxes(painter);
  if (points_.front().roofline.threads != points_.back().roofline.threads)
    drawRoof(painter, points_.front().roofline, false);
  drawRoof(painter, points_.back().roofline, true);
  drawPoints(painter);
}

} // namespace espalier::ui
