#pragma once

// What the plots share.

#include <QWidget>

#include <functional>
#include <optional>

namespace espalier::ui {

/// Draws labelled grid lines across `area`, from 0 up to a round value of at least `most`, which it
/// returns. The labels go to the left of the area.
double drawValueAxis(QPainter& painter, const QRectF& area, double most,
                     const std::function<QString(double)>& label);

/// A round distance between grid lines, of which about four reach `most`.
double gridStep(double most);

/// A small ×.
void drawCross(QPainter& painter, const QPointF& centre, qreal arm);

/// A plot of numbered points, one of which is chosen by a click, or by the arrow keys and Enter.
class PointChart : public QWidget {
public:
  std::function<void(int point)> chosen;

  /// Where a click chooses the point.
  virtual QRectF placeOf(int point) const = 0;

protected:
  explicit PointChart(const QString& name);

  virtual int count() const = 0;
  /// How many points ↑ and ↓ pass.
  virtual int rowLength() const { return 1; }
  virtual QString describe(int point) const = 0;

  /// The point under the pointer or the keyboard.
  std::optional<int> pointedAt() const;
  /// The height of a line of the plot's type.
  qreal em() const;
  QFont smallFont() const;

  bool event(QEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  int pointAt(const QPointF& place) const;
  void markPoint(int point);

  int pointed_ = -1;
};

} // namespace espalier::ui
