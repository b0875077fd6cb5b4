#include "ui/runtime/plots.h"

#include "ui/common/chart.h"
#include "ui/common/text.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace espalier::ui {
namespace {

const Measurement* newest(const HistoryState& state,
                          const std::function<bool(const Measurement&)>& fits) {
  const auto found = std::find_if(state.measurements.rbegin(), state.measurements.rend(),
                                  [&](const Measurement& at) { return at.verified && fits(at); });
  return found == state.measurements.rend() ? nullptr : &*found;
}

/// A line from `low` to `high` with a tick across each end.
void drawWhisker(QPainter& painter, const QPointF& low, const QPointF& high, const QPointF& tick) {
  painter.drawLine(low, high);
  painter.drawLine(low - tick, low + tick);
  painter.drawLine(high - tick, high + tick);
}

} // namespace

const Measurement* comparableRun(const HistoryState& state, const Measurement& reference) {
  return newest(state, [&](const Measurement& at) {
    return at.sizes == reference.sizes && at.machine == reference.machine;
  });
}

QString stateLabel(const History& history, int state) {
  const HistoryState& at = history.at(state);
  return state == History::original ? "no steps" : qs(at.plan ? at.plan->name : at.step);
}

QString timingText(const Timing& timing) {
  QString text = duration(timing.median) + " (quartiles " + duration(timing.low) + " to " +
                 duration(timing.high) + ", " + counted(timing.runs, "run") + ')';
  if (timing.gflops > 0)
    text += ", " + QString::number(timing.gflops, 'g', 3) + " GFLOP/s";
  return text;
}

StatePlot::StatePlot(Document& document) : document_(document) {
  setAccessibleName("Times of the measured states");
}

void StatePlot::refresh() {
  const History& history = document_.history();
  const auto any = [](const Measurement&) { return true; };
  const Measurement* reference = newest(history.at(history.current()), any);
  for (int state = history.size() - 1; state >= 0 && !reference; --state)
    reference = newest(history.at(state), any);

  bars_.clear();
  if (reference)
    bars_.push_back({History::original, "original", reference->original,
                     "The user's own code\n" + timingText(reference->original)});
  QStringList spoken;
  for (int state = History::original + 1; reference && state < history.size(); ++state) {
    const Measurement* found = comparableRun(history.at(state), *reference);
    if (!found)
      continue;
    // Each run times the original anew, but one chart has one baseline.
    const double gain = reference->original.median / found->transformed.median;
    const QString label = stateLabel(history, state);
    bars_.push_back(
        {state, label, found->transformed,
         (briefSteps(history.stepsTo(state)) + '\n' + timingText(found->transformed)).trimmed(),
         QString(", %1×").arg(gain, 0, 'f',
                              gain < 1    ? 2
                              : gain < 10 ? 1
                                          : 0)});
    spoken << label + ": " + duration(found->transformed.median);
  }
  setAccessibleDescription(spoken.join("; "));
  setMinimumHeight(rowHeight() * static_cast<int>(bars_.size()));
  update();
}

int StatePlot::rowHeight() const {
  return fontMetrics().height() * 3 / 2;
}

void StatePlot::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const QFontMetrics metrics(scaled(font(), 1, true));
  double longest = 1e-12;
  int labels = 0;
  for (const Bar& bar : bars_) {
    longest = std::max(longest, bar.timing.high);
    labels = std::clamp(metrics.horizontalAdvance(bar.label) + 10, labels, width() * 2 / 5);
  }
  const double scale =
      (width() - labels - metrics.horizontalAdvance("000 ms, 00.0×") - 14) / longest;

  QRectF line(0, 0, width(), rowHeight());
  for (const Bar& bar : bars_) {
    const bool original = &bar == &bars_.front();
    const bool current = bar.state == document_.history().current();
    const auto at = [&](double time) { return QPointF(labels + time * scale, line.center().y()); };
    painter.setPen(Qt::NoPen);
    painter.setBrush(original ? theme().faint : tint(theme().accent, current ? 1 : 0.45));
    painter.drawRoundedRect(QRectF(labels, line.top() + line.height() * 0.2,
                                   std::max(2.0, bar.timing.median * scale), line.height() * 0.6),
                            2, 2);
    painter.setPen(theme().text);
    drawWhisker(painter, at(bar.timing.low), at(bar.timing.high), {0, 2.5});
    painter.setFont(scaled(font(), 1, current));
    painter.drawText(line, Qt::AlignVCenter,
                     metrics.elidedText(bar.label, Qt::ElideRight, labels - 6));
    painter.drawText(line.adjusted(at(bar.timing.high).x() + 6, 0, 0, 0), Qt::AlignVCenter,
                     duration(bar.timing.median) + bar.gain);
    line.translate(0, rowHeight());
  }
}

const StatePlot::Bar* StatePlot::barAt(const QPoint& point) const {
  const size_t index = point.y() / rowHeight();
  return index < bars_.size() ? &bars_[index] : nullptr;
}

void StatePlot::mouseReleaseEvent(QMouseEvent* event) {
  if (const Bar* bar = barAt(event->pos()))
    document_.goTo(bar->state);
}

bool StatePlot::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Bar* bar = barAt(help->pos());
  QToolTip::showText(help->globalPos(), bar ? plainTip(bar->tip) : QString());
  return true;
}

SweepPlot::SweepPlot() {
  setAccessibleName("Time against a size or threads");
  setMinimumHeight(110);
}

void SweepPlot::setSweep(const Runner::Sweep& sweep) {
  sweep_ = sweep;
  QStringList lines;
  for (const auto& [at, result] : sweep.points)
    lines << sweep.variable + " = " + QString::number(at) + ": " +
                 duration(result.original.median) + " → " + duration(result.transformed.median) +
                 ", " + speedupText(result);
  setToolTip(plainTip(lines.join('\n')));
  setAccessibleDescription(lines.join("; "));
  update();
}

void SweepPlot::paintEvent(QPaintEvent*) {
  if (sweep_.points.empty())
    return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(scaled(font(), 0.9));
  const qreal em = painter.fontMetrics().height();
  const QRectF area = QRectF(rect()).adjusted(4.2 * em, 0.6 * em, -1.4 * em, -1.3 * em);
  double longest = 1e-12;
  for (const auto& [at, result] : sweep_.points)
    longest = std::max({longest, result.original.high, result.transformed.high});
  const double top = drawValueAxis(painter, area, longest, duration);
  const auto place = [&](double at, double time) {
    return QPointF(area.left() + area.width() * at / sweep_.points.back().first,
                   area.bottom() - area.height() * time / top);
  };

  painter.drawText(QRectF(0, area.bottom() + 3, area.left() + em, em), Qt::AlignRight,
                   sweep_.variable);
  for (const auto& [at, result] : sweep_.points)
    painter.drawText(QRectF(place(at, 0).x() - 3 * em, area.bottom() + 3, 6 * em, em),
                     Qt::AlignCenter, QString::number(at));

  for (const bool original : {true, false}) {
    const QColor colour = original ? theme().muted : theme().accent;
    const QPen stroke(colour, 1.6, original ? Qt::DashLine : Qt::SolidLine);
    QPolygonF curve;
    painter.setPen(colour);
    painter.setBrush(colour);
    for (const auto& [at, result] : sweep_.points) {
      const Timing& timing = original ? result.original : result.transformed;
      curve << place(at, timing.median);
      painter.drawEllipse(curve.back(), 2, 2);
      drawWhisker(painter, place(at, timing.low), place(at, timing.high), {3, 0});
    }
    const QPointF key = area.topLeft() + QPointF(em / 2, em * (original ? 0.8 : 1.9));
    painter.drawText(key + QPointF(2 * em, em * 0.3), original ? "original" : "transformed");
    painter.setPen(stroke);
    painter.drawPolyline(curve);
    painter.drawLine(key, key + QPointF(1.6 * em, 0));
  }
}

} // namespace espalier::ui
