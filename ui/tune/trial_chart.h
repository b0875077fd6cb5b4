#pragma once

#include "core/search/tuning.h"
#include "ui/common/chart.h"

namespace espalier::ui {

/// The speed-up of each of the tuner's trials against the time at which it ran, and the best so
/// far.
class TrialChart : public PointChart {
public:
  TrialChart() : PointChart("Trials of the tuner") {}

  void setTrials(const std::vector<TuneTrial>& trials, double budget);
  QRectF placeOf(int point) const override;

private:
  int count() const override { return static_cast<int>(trials_.size()); }
  QString describe(int point) const override;
  void paintEvent(QPaintEvent* event) override;

  QRectF area() const;
  QPointF place(double seconds, double speedup) const;

  std::vector<TuneTrial> trials_;
  double seconds_ = 1; ///< The ends of the axes.
  double top_ = 1;
};

} // namespace espalier::ui
