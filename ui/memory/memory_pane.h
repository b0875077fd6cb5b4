#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QComboBox;
class QLabel;

namespace espalier::ui {

class SceneView;
class WorkingSetView;

/// The arrays as grids that light up during playback, with what a simulated cache holds; a loop's
/// strides and working set at the real sizes; or the simulation's misses before and after.
class MemoryPane : public Pane {
public:
  explicit MemoryPane(Desk& desk);

private:
  void refresh() override;
  void drawArrays();
  void drawMisses();

  Desk& desk_;
  Job drawing_, simulating_;
  SceneView* view_;
  QComboBox* subject_;
  QComboBox* cache_;
  QLabel* sizes_;
  QWidget* playback_;
  WorkingSetView* strides_;
  QWidget* figureMenu_ = nullptr;
  std::shared_ptr<const Trace> drawn_;
  bool behind_ = false; ///< The moment moved on while the last one was being drawn.
};

} // namespace espalier::ui
