#pragma once

#include "core/figure/space.h"
#include "ui/figure/scene_view.h"

#include <QVariantAnimation>

namespace espalier::ui {

/// The picture of the iteration space: dots glide to their new places after a step, and light up
/// during playback.
class SpacePicture : public SceneView {
public:
  explicit SpacePicture(Desk& desk);

  void draw(const std::shared_ptr<const Trace>& trace, const SpaceView& view);

private:
  struct Drawing {
    std::shared_ptr<const Trace> trace = std::make_shared<Trace>();
    std::shared_ptr<const Scene> scene = std::make_shared<Scene>();
  };
  /// For each dot of a scene, where its instance was in the scene before.
  using Origins = std::vector<std::optional<Position>>;

  static Origins originsOf(const Drawing& now, const Drawing& before);
  void present(const Drawing& drawing, const Origins& origins, bool sameLayout);
  bool showsDependence() const;
  void updateStrength();
  void paintGlide(QPainter& painter) const;
  void paintMoment(QPainter& painter) const;
  void paintDependence(QPainter& painter, const DependenceRow& row) const;

  Desk& desk_;
  Job job_;
  Drawing drawing_;
  SpaceView view_;
  Origins origins_;
  QTransform fromBefore_; ///< From the units of the scene before to those of this one.
  QVariantAnimation glide_;
};

} // namespace espalier::ui
