#include "ui/figure/playback_bar.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QSlider>

namespace espalier::ui {
namespace {

QString moment(const Trace& trace, int tick) {
  const auto now = std::ranges::equal_range(trace.points, tick, {}, &TracePoint::tick);
  if (now.empty())
    return trace.points.empty() ? QString() : counted(trace.points.size(), "instance");
  if (now.size() > 1)
    return QString::number(now.size()) + " at once";
  return qs(trace.name(now.begin() - trace.points.begin()));
}

/// At the fault, what goes wrong; after it, each wrong value as it is written.
QString faultText(const Playback& playback) {
  const Trace& trace = *playback.trace();
  if (!trace.stale)
    return {};
  const StaleRead& stale = *trace.stale;
  if (playback.tick() < trace.points[stale.point].tick)
    return {};
  if (playback.atFault())
    return qs(stale.text + ' ' + stale.values).trimmed();
  // The latest stays, so that the figure above does not jump from one moment to the next.
  const auto later = std::ranges::find_if(trace.wrongValues, [&](const auto& wrong) {
    return trace.points[wrong.first].tick > playback.tick();
  });
  if (later == trace.wrongValues.begin())
    return qs(stale.text);
  const auto& [point, value] = *std::prev(later);
  return qs(trace.name(point) + " writes " + value + '.');
}

} // namespace

QWidget* playbackBar(Playback& playback, const QString& name) {
  QToolButton* play =
      toolButton("Play " + name, "Walk the instances in the order in which they run");
  auto* scrubber = new QSlider(Qt::Horizontal);
  scrubber->setAccessibleName("Moment of " + name);
  QLabel* now = plainLabel({}, true);
  now->setWordWrap(false);
  now->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QLabel* fault = plainLabel();
  fault->setObjectName("fault in " + name);
  QBoxLayout* controls = row({play, scrubber, now});
  controls->setStretch(1, 3);
  controls->setStretch(2, 2);
  QWidget* bar = holding(column({fault, holding(controls)}));

  const auto show = [=, &playback] {
    const Trace& trace = *playback.trace();
    const QSignalBlocker blocker(scrubber);
    scrubber->setRange(-1, trace.ticks - 1);
    scrubber->setValue(playback.tick());
    play->setIcon(icon(playback.playing() ? "pause" : "run", &Theme::accent));
    now->setText(moment(trace, playback.tick()));
    fault->setText(faultText(playback));
    fault->setVisible(!fault->text().isEmpty());
    setTextColour(fault, theme().bad);
    bar->setEnabled(trace.ticks > 0);
  };
  show();
  QObject::connect(&playback, &Playback::ticked, bar, show);
  QObject::connect(play, &QToolButton::clicked, &playback, &Playback::toggle);
  QObject::connect(scrubber, &QSlider::valueChanged, &playback, &Playback::seek);
  return bar;
}

} // namespace espalier::ui
