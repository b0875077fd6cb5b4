#pragma once

#include "core/figure/legend.h"
#include "ui/document/desk.h"

#include <QWidget>

class QMenu;

namespace espalier::ui {

class EmptyNote;

/// Shows a scene, with zoom and pan. A large scene is painted on another thread, and its last image
/// is stretched meanwhile.
class SceneView : public QWidget {
public:
  SceneView(Desk& desk, const QString& name);

  /// Whether labels have room to stay legible while the scene shrinks.
  bool looseLabels = false;
  /// Paints over the scene, in its units.
  std::function<void(QPainter&)> overlay;
  /// Asked for the tooltip of a dot.
  std::function<QString(const Dot&)> tipOf;
  /// Told of a press; returns true if it was on something, which then does not pan.
  std::function<bool(const QMouseEvent&)> pressed;

  const Scene& scene() const { return *scene_; }
  /// With `sameLayout`, zoom and pan stay.
  void setScene(std::shared_ptr<const Scene> scene, bool sameLayout = false);
  /// Those that the pane shows beside the scene. A saved or copied figure has them below it.
  void setCaptions(std::vector<Caption> captions) { captions_ = std::move(captions); }
  /// Shows no scene, but says why.
  void setEmpty(const QString& why);
  /// How strongly the scene shows under the overlay, from 0 to 1.
  void setStrength(double strength);

  /// From the scene's units to the widget's.
  QTransform transform() const;
  const Dot* dotAt(const QPoint& point) const;
  const Shape* shapeAt(const QPoint& point) const;

  /// Fitting, copying and saving; a pane adds its own entries.
  QMenu* menu() const { return menu_; }
  QWidget* menuButton() const;

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  /// What an image of the scene depends on.
  struct Look {
    std::shared_ptr<const Scene> scene;
    QTransform transform;
    QSize size;
    double ratio = 1;
    bool dark = false;
    double leastText = 0;

    bool operator==(const Look&) const = default;
  };

  static QImage render(const Look& look);
  void updateImage();
  void zoom(double factor, const QPointF& around);
  void fit();
  void save(const QString& suffix);

  Desk& desk_;
  Job rendering_, saving_;
  QMenu* menu_;
  EmptyNote* note_;
  std::shared_ptr<const Scene> scene_ = std::make_shared<Scene>();
  std::vector<Caption> captions_;
  QTransform moved_; ///< The user's zoom and pan, after fitting.
  std::optional<QPointF> grip_;
  double strength_ = 1;
  QImage image_;
  Look imageLook_;
};

} // namespace espalier::ui
