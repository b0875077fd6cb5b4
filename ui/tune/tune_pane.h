#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QCheckBox;
class QLabel;
class QPlainTextEdit;
class QPushButton;
class QSpinBox;

namespace espalier::ui {

class EmptyNote;
class TrialChart;

/// Runs the tuner from the current state, draws its trials as they come, and offers its recipe.
class TunePane : public Pane {
public:
  explicit TunePane(Desk& desk);

private:
  void refresh() override;
  void showOutcome();
  void startOrStop();

  Desk& desk_;
  QSpinBox* budget_;
  QSpinBox* seed_;
  QCheckBox* reassociate_;
  QPushButton* start_;
  QPushButton* adopt_;
  QLabel* headline_;
  QLabel* status_;
  TrialChart* chart_;
  EmptyNote* note_;
  QPlainTextEdit* recipe_;
};

} // namespace espalier::ui
