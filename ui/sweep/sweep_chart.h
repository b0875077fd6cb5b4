#pragma once

#include "core/sweep/sweep.h"
#include "ui/common/chart.h"

namespace espalier::ui {

/// A sweep's times: a curve over one range, or a heat map over two.
class SweepChart : public PointChart {
public:
  SweepChart() : PointChart("Points of the sweep") {}

  /// `current` is the point that the current state is at, or -1.
  void setSweep(const SweepResult& sweep, int current);
  QRectF placeOf(int point) const override;

private:
  int count() const override { return static_cast<int>(sweep_.points.size()); }
  int rowLength() const override;
  QString describe(int point) const override;
  void paintEvent(QPaintEvent* event) override;

  bool isGrid() const { return sweep_.axes.size() == 2; }
  QRectF area() const;
  void paintAxes(QPainter& painter) const;
  void paintCurve(QPainter& painter) const;
  void paintCells(QPainter& painter) const;

  SweepResult sweep_;
  int current_ = -1;
};

} // namespace espalier::ui
