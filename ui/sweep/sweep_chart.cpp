#include "ui/sweep/sweep_chart.h"

#include "ui/common/text.h"

#include <QPainter>

namespace espalier::ui {
namespace {

using Outcome = SweepPoint::Outcome;

double slowestOf(const SweepResult& sweep) {
  double slowest = 0;
  for (const SweepPoint& point : sweep.points)
    if (point.outcome == Outcome::Timed)
      slowest = std::max(slowest, point.seconds);
  return slowest;
}

/// For a point with no time: the longer of a word and a sign that fits the place.
void paintOutcome(QPainter& painter, const QRectF& place, Outcome outcome) {
  static const std::map<Outcome, std::tuple<QString, QString, Tone>> marks = {
      {Outcome::Waiting, {"·", "·", Tone::Neutral}},
      {Outcome::TooSlow, {"too slow", "↑", Tone::Caution}},
      {Outcome::Illegal, {"✗ illegal", "✗", Tone::Bad}},
      {Outcome::Unknown, {"unknown", "?", Tone::Caution}},
      {Outcome::NotApplicable, {"–", "–", Tone::Neutral}},
      {Outcome::Failed, {"failed", "!", Tone::Bad}}};
  const auto& [word, sign, tone] = marks.at(outcome);
  painter.setPen(colourOf(tone));
  painter.drawText(place, Qt::AlignCenter,
                   painter.fontMetrics().horizontalAdvance(word) < place.width() - 2 ? word : sign);
}

} // namespace

void SweepChart::setSweep(const SweepResult& sweep, int current) {
  sweep_ = sweep;
  current_ = current;
  update();
}

int SweepChart::rowLength() const {
  return isGrid() ? static_cast<int>(sweep_.axes.back().values.size()) : 1;
}

QString SweepChart::describe(int point) const {
  const SweepPoint& at = sweep_.points.at(point);
  const QString outcome = at.outcome == Outcome::Timed     ? duration(at.seconds)
                          : at.outcome == Outcome::TooSlow ? "Cut off after " + duration(at.seconds)
                                                           : capitalised(qs(toString(at.outcome)));
  return briefSteps(at.steps) + '\n' + outcome + (at.reason.empty() ? "" : ": " + qs(at.reason));
}

QRectF SweepChart::area() const {
  return QRectF(rect()).adjusted((isGrid() ? 3.6 : 4.2) * em(), isGrid() ? 1 : 0.6 * em(), -1,
                                 -2.3 * em());
}

QRectF SweepChart::placeOf(int point) const {
  const int columns = static_cast<int>(sweep_.axes.back().values.size());
  const int rows = count() / columns, row = point / columns;
  const QSizeF size(area().width() / columns, area().height() / rows);
  return {area().topLeft() + QPointF(point % columns * size.width(), row * size.height()), size};
}

void SweepChart::paintEvent(QPaintEvent*) {
  if (count() == 0)
    return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  paintAxes(painter);
  if (isGrid())
    paintCells(painter);
  else
    paintCurve(painter);
  painter.setBrush(Qt::NoBrush);
  for (const auto& [point, style] :
       {std::pair(current_, Qt::SolidLine), std::pair(pointedAt().value_or(-1), Qt::DashLine)})
    if (point >= 0) {
      painter.setPen(QPen(theme().text, isGrid() ? 1.6 : 1, style));
      painter.drawRoundedRect(placeOf(point).adjusted(1, 1, -1, -1), 3, 3);
    }
}

void SweepChart::paintAxes(QPainter& painter) const {
  const QSizeF cell = placeOf(0).size();
  const auto name = [&](const SweepAxis& axis, qreal room) {
    return painter.fontMetrics().elidedText(qs(axis.name) + " ___", Qt::ElideMiddle,
                                            static_cast<int>(room));
  };
  painter.setPen(theme().muted);
  const std::vector<long>& across = sweep_.axes.back().values;
  const int every = static_cast<int>(std::ceil(2.2 * em() / std::max(cell.width(), 0.1)));
  for (int at = 0; at < std::ssize(across); at += every)
    painter.drawText(
        QRectF(placeOf(at).center().x() - 3 * em(), area().bottom() + 2, 6 * em(), em()),
        Qt::AlignCenter, QString::number(across[at]));
  painter.drawText(QRectF(area().left(), height() - em(), area().width(), em()), Qt::AlignCenter,
                   name(sweep_.axes.back(), area().width()));
  if (!isGrid())
    return;
  const std::vector<long>& down = sweep_.axes.front().values;
  const int everyRow = static_cast<int>(std::ceil(em() / std::max(cell.height(), 0.1)));
  for (int at = 0; at < std::ssize(down); at += everyRow)
    painter.drawText(
        QRectF(0, placeOf(at * rowLength()).center().y() - em() / 2, area().left() - 5, em()),
        Qt::AlignRight, QString::number(down[at]));
  painter.save();
  painter.rotate(-90);
  painter.drawText(QRectF(-area().bottom(), 0, area().height(), em()), Qt::AlignCenter,
                   name(sweep_.axes.front(), area().height()));
  painter.restore();
}

void SweepChart::paintCurve(QPainter& painter) const {
  const double slowest = slowestOf(sweep_);
  // A starting point that is far slower would flatten the curve.
  const bool baseline = slowest > 0 && sweep_.baseline < 2 * slowest;
  const double top =
      slowest > 0 ? drawValueAxis(painter, area(),
                                  std::max(slowest, baseline ? sweep_.baseline : 0), duration)
                  : 1;
  const auto heightOf = [&](double time) { return area().bottom() - area().height() * time / top; };
  if (baseline) {
    const qreal y = heightOf(sweep_.baseline);
    painter.setPen(QPen(theme().muted, 1, Qt::DashLine));
    painter.drawLine(QLineF(area().left(), y, area().right(), y));
    painter.drawText(QRectF(area().left(), y, area().width() - 4, em()), Qt::AlignRight, "before");
  }
  std::optional<QPointF> previous;
  for (int point = 0; point < count(); ++point) {
    const SweepPoint& at = sweep_.points[point];
    const QRectF place = placeOf(point);
    if (at.outcome != Outcome::Timed) {
      paintOutcome(painter, place, at.outcome);
      previous.reset();
      continue;
    }
    const QPointF centre(place.center().x(), heightOf(at.seconds));
    painter.setPen(QPen(theme().accent, 1.6));
    painter.setBrush(theme().accent);
    painter.drawLine(previous.value_or(centre), centre);
    painter.drawEllipse(centre, 2.5, 2.5);
    if (&at == sweep_.best())
      painter.drawText(QRectF(centre.x() - em(), centre.y() + 4, 2 * em(), em()), Qt::AlignCenter,
                       "★");
    previous = centre;
  }
}

void SweepChart::paintCells(QPainter& painter) const {
  const SweepPoint* best = sweep_.best();
  // Differences within a few percent are noise, and should not fill the scale.
  const double span = best ? std::log(std::max(slowestOf(sweep_) / best->seconds, 1.5)) : 1;
  for (int point = 0; point < count(); ++point) {
    const SweepPoint& at = sweep_.points[point];
    const QRectF place = placeOf(point).adjusted(1, 1, -1, -1);
    const bool timed = at.outcome == Outcome::Timed;
    const double speed = timed ? 1 - std::log(at.seconds / best->seconds) / span : 0;
    painter.setPen(Qt::NoPen);
    painter.setBrush(timed                            ? tint(theme().accent, 0.08 + 0.5 * speed)
                     : at.outcome == Outcome::Illegal ? tint(theme().bad, 0.1)
                                                      : tint(theme().faint, 0.1));
    painter.drawRoundedRect(place, 3, 3);
    painter.setFont(scaled(smallFont(), 1, &at == best));
    if (!timed) {
      paintOutcome(painter, place, at.outcome);
      continue;
    }
    const QString star = &at == best ? "★" : "";
    painter.setPen(theme().text);
    for (const QString& text : {star + duration(at.seconds), star})
      if (painter.fontMetrics().horizontalAdvance(text) < place.width() && em() < place.height()) {
        painter.drawText(place, Qt::AlignCenter, text);
        break;
      }
  }
}

} // namespace espalier::ui
