#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;
class QLineEdit;

namespace espalier::ui {

class AxisControls;
class SpacePicture;

/// The iteration space of the current schedule, or of the one that was just refused.
class SpacePane : public Pane {
public:
  explicit SpacePane(Desk& desk);

private:
  void refresh() override { desk_.playback.want(); }
  void showTrace();
  void showRemark();
  void draw();
  void submitSizes();

  Desk& desk_;
  SpacePicture* picture_;
  QLineEdit* sizes_;
  AxisControls* axes_;
  QLabel* remark_;
  QAction* original_;
  QAction* dependences_;
  QAction* order_;
};

} // namespace espalier::ui
