#pragma once

#include "ui/document/desk.h"

#include <QWidget>

class QLabel;

namespace espalier::ui {

class RooflinePlot;

/// What bounds the current state and what bound the original, how much is left, and the roofline.
class ExplanationView : public QWidget {
public:
  explicit ExplanationView(Desk& desk);

  /// It is hidden unless `run` has an explanation.
  void setRun(const Measurement* run);

private:
  QLabel* now_;
  QLabel* left_;
  QLabel* before_;
  RooflinePlot* roofline_;
};

} // namespace espalier::ui
