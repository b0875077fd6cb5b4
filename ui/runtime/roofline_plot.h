#pragma once

#include "core/explain/explanation.h"
#include "ui/common/chart.h"
#include "ui/document/document.h"

namespace espalier::ui {

/// Operations a second against operations for each byte, on logarithmic axes, under the machine's
/// two roofs. It has a point for the original, and for each state that can be compared with one
/// run.
class RooflinePlot : public PointChart {
public:
  explicit RooflinePlot(Document& document);

  /// `run` has an explanation, or is null. The plot is hidden if it has no point.
  void setRun(const Measurement* run);
  QRectF placeOf(int point) const override;

protected:
  int count() const override { return static_cast<int>(points_.size()); }
  QString describe(int point) const override;
  void paintEvent(QPaintEvent* event) override;

private:
  struct Point {
    int state = 0;
    QString label;
    Roofline roofline;
  };

  QRectF area() const;
  QPointF at(double intensity, double gflops) const;
  void drawAxes(QPainter& painter) const;
  void drawRoof(QPainter& painter, const Roofline& roofline, bool main) const;
  void drawPoints(QPainter& painter) const;

  Document& document_;
  std::vector<Point> points_; ///< The original first, and the run's own last.
  QRectF range_;              ///< In powers of ten.
};

} // namespace espalier::ui
