#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace espalier::ui {

class EmptyNote;
class SweepChart;

/// Times a step of the history, or a new one, over ranges of its numbers; a click adopts a point.
class SweepPane : public Pane {
public:
  explicit SweepPane(Desk& desk);

private:
  void refresh() override;
  void offerSteps();
  void proposeRanges();
  void showSweep();
  void start();

  Desk& desk_;
  QComboBox* step_; ///< Each entry holds its step's position in the history, or -1 for a new one.
  QLineEdit* pattern_;
  QPushButton* start_;
  SweepChart* chart_;
  EmptyNote* note_;
  QLabel* status_;
  std::optional<Steps> offered_; ///< The steps for which step_ was filled.
};

} // namespace espalier::ui
