#pragma once

#include "core/figure/space.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QSlider;

namespace espalier::ui {

/// Chooses the two axes of the iteration space, and with sliders the slice along the others.
class AxisControls : public QWidget {
public:
  /// `changed` is called when the user changes the view. `more` joins the line of the axes.
  AxisControls(std::function<void()> changed, QWidget* more);

  const SpaceView& view() const { return view_; }
  /// Keeps axes that the user chose if they are still there, else takes those of `fallback`.
  void setAxes(std::vector<Axis> axes, const SpaceView& fallback, bool keepChoice);

  /// Moves the slice to where the point is.
  void follow(const Trace& trace, const TracePoint& point);

private:
  void choose();
  void showAxes();
  void addSlider(const Axis& axis);

  std::function<void()> changed_;
  std::vector<Axis> axes_;
  SpaceView view_;
  bool chosen_ = false;
  QComboBox* down_;
  QComboBox* across_;
  QGridLayout* sliders_;
  std::map<std::string, QSlider*> sliderOf_;
};

} // namespace espalier::ui
