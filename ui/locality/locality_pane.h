#pragma once

#include "core/trace/cache.h"
#include "ui/common/pane.h"
#include "ui/document/desk.h"

#include <QTimer>

class QComboBox;
class QSlider;
class QToolButton;

namespace espalier::ui {

class SceneView;

/// The original order and the current one, played side by side through one simulated cache. It has
/// a clock of its own, since it plays one thread, and the tiles at their true size.
class LocalityPane : public Pane {
public:
  explicit LocalityPane(Desk& desk);

private:
  void refresh() override;
  void listCaches();
  void setLocality(std::shared_ptr<const Locality> locality);
  void setPlaying(bool playing);
  void advance();
  void draw();

  Desk& desk_;
  Job simulating_, drawing_;
  SceneView* view_;
  QComboBox* caches_;
  QToolButton* play_;
  QSlider* moment_;                ///< The number of instances that have run.
  std::vector<CacheShape> shapes_; ///< As in `caches_`.
  std::shared_ptr<const Locality> locality_, drawn_;
  QTimer clock_;
  int stride_ = 1;
  bool behind_ = false; ///< The moment moved on while the last one was being drawn.
};

} // namespace espalier::ui
