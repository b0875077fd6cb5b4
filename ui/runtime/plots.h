#pragma once

#include "ui/document/runner.h"

#include <QWidget>

namespace espalier::ui {

/// A bar for the original and for each measured state, with the quartiles as whiskers. Clicking a
/// bar goes to its state.
class StatePlot : public QWidget {
public:
  explicit StatePlot(Document& document);

  bool empty() const { return bars_.empty(); }
  /// Shows the timings that can be compared with the current state's, or else with the newest's.
  void refresh();

protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  bool event(QEvent* event) override;

private:
  struct Bar {
    int state = 0;
    QString label;
    Timing timing;
    QString tip;
    QString gain; ///< Over the first bar.
  };

  int rowHeight() const;
  const Bar* barAt(const QPoint& point) const;

  Document& document_;
  std::vector<Bar> bars_;
};

/// The original's and the transformed code's times along a size or a number of threads.
class SweepPlot : public QWidget {
public:
  SweepPlot();
  void setSweep(const Runner::Sweep& sweep);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Runner::Sweep sweep_;
};

/// The state's newest verified run at the same sizes and on the same machine, or null.
const Measurement* comparableRun(const HistoryState& state, const Measurement& reference);
/// The name of the plan that led to it, or else its step.
QString stateLabel(const History& history, int state);

/// "262 ms (quartiles 259 ms to 270 ms, 12 runs), 7.6 GFLOP/s"
QString timingText(const Timing& timing);

} // namespace espalier::ui
