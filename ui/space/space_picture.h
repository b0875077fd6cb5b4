#pragma once

#include "core/figure/space.h"
#include "ui/figure/scene_view.h"

#include <QVariantAnimation>

namespace espalier::ui {

class SceneCaptions;

/// The picture of the iteration space: dots glide to their new places after a step, and light up
/// during playback.
class SpacePicture : public SceneView {
public:
  SpacePicture(Desk& desk, SceneCaptions* captions);

  void draw(const std::shared_ptr<const Trace>& trace, const SpaceView& view);

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  struct Drawing {
    std::shared_ptr<const Trace> trace = std::make_shared<Trace>();
    std::shared_ptr<const Scene> scene = std::make_shared<Scene>();
    std::vector<Caption> captions;
  };
  /// For each dot of a scene, where its instance was in the scene before.
  using Origins = std::vector<std::optional<Position>>;

  static Origins originsOf(const Drawing& now, const Drawing& before);
  void present(const Drawing& drawing, const Origins& origins, bool sameLayout);
  /// In the units of the scene, whose type grows with the window's and with a large pane.
  Position room() const;
  /// Draws again if the room has changed.
  void refit();
  bool showsMoment() const;
  bool showsDependence() const;
  void updateStrength();
  void paintGlide(QPainter& painter) const;
  void paintMoment(QPainter& painter) const;
  void paintDependence(QPainter& painter, const DependenceRow& row) const;

  Desk& desk_;
  SceneCaptions* captions_;
  Job job_;
  std::shared_ptr<const Trace> trace_; ///< The last that it was given.
  Drawing drawing_;
  SpaceView view_;
  Origins origins_;
  QTransform fromBefore_; ///< From the units of the scene before to those of this one.
  QVariantAnimation glide_;
};

} // namespace espalier::ui
