#include "ui/tune/trial_chart.h"

#include "ui/common/text.h"

#include <QPainter>

namespace espalier::ui {

void TrialChart::setTrials(const std::vector<TuneTrial>& trials, double budget) {
  trials_ = trials;
  seconds_ = std::max(budget, 1.0);
  double most = 1.2;
  for (const TuneTrial& trial : trials) {
    seconds_ = std::max(seconds_, trial.at);
    most = std::max(most, trial.speedup);
  }
  top_ = std::ceil(most / gridStep(most)) * gridStep(most);
  update();
}

QRectF TrialChart::area() const {
  return QRectF(rect()).adjusted(2.4 * em(), 0.6 * em(), -1.2 * em(), -1.4 * em());
}

QPointF TrialChart::place(double seconds, double speedup) const {
  return {area().left() + area().width() * seconds / seconds_,
          area().bottom() - area().height() * speedup / top_};
}

QRectF TrialChart::placeOf(int point) const {
  const TuneTrial& trial = trials_.at(point);
  return {place(trial.at, trial.speedup) - QPointF(6, 6), QSizeF(12, 12)};
}

QString TrialChart::describe(int point) const {
  const TuneTrial& trial = trials_.at(point);
  return (trial.speedup > 0
              ? QString("%1× the starting point's speed").arg(trial.speedup, 0, 'f', 2)
              : "Cut off: too slow") +
         '\n' + briefSteps(trial.steps, "\n");
}

void TrialChart::paintEvent(QPaintEvent*) {
  if (trials_.empty())
    return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  // Just below the top, so that rounding adds no grid line.
  top_ = drawValueAxis(painter, area(), top_ * 0.999,
                       [](double speedup) { return QString::number(speedup) + "×"; });
  const double stride = gridStep(seconds_);
  for (int tick = 0; tick * stride <= seconds_; ++tick)
    painter.drawText(
        QRectF(place(tick * stride, 0).x() - 3 * em(), area().bottom() + 4, 6 * em(), em()),
        Qt::AlignCenter, QString::number(tick * stride) + " s");
  painter.setPen(QPen(theme().faint, 1, Qt::DashLine));
  painter.drawLine(place(0, 1), place(seconds_, 1));

  QPolygonF record{{place(0, 1)}};
  double best = 1;
  for (const TuneTrial& trial : trials_) {
    const QPointF centre = place(trial.at, trial.speedup);
    const bool leads = trial.speedup > best;
    record << place(trial.at, best);
    best = std::max(best, trial.speedup);
    record << place(trial.at, best);
    painter.setPen(leads ? theme().accent : theme().faint);
    painter.setBrush(leads ? theme().accent : theme().base);
    if (trial.speedup > 0)
      painter.drawEllipse(centre, 2.6, 2.6);
    else
      drawCross(painter, centre, 2.4);
  }
  painter.setPen(QPen(theme().accent, 1.6));
  painter.drawPolyline(record);
  if (const std::optional<int> point = pointedAt()) {
    painter.setPen(theme().text);
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(placeOf(*point));
  }
}

} // namespace espalier::ui
