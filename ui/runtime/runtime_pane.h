#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace espalier::ui {

class ExplanationView;
class StatePlot;
class SweepPlot;

/// Runs the current state, and shows whether its results match, its speed-up, what bounds it,
/// and plots.
class RuntimePane : public Pane {
public:
  explicit RuntimePane(Desk& desk);

private:
  void refresh() override;
  void showResult(const Measurement& result);
  void showMessage(Tone tone, const QString& headline, const QString& detail);
  void showPlot();
  std::optional<Runner::Axis> axis() const;
  void runOrStop();

  Desk& desk_;
  QPushButton* run_;
  QComboBox* against_;
  QLabel* headline_;
  QLabel* badge_;
  QLabel* times_;
  QLabel* detail_;
  ExplanationView* explanation_;
  StatePlot* states_;
  SweepPlot* sweep_;
};

} // namespace espalier::ui
