#include "ui/figure/scene_view.h"

#include "core/publish/output.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/figure/scene_painter.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMenu>
#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

namespace espalier::ui {

SceneView::SceneView(Desk& desk, const QString& name)
    : desk_(desk), rendering_(desk.lanes.drawing), saving_(desk.lanes.files),
      menu_(new QMenu(this)), note_(new EmptyNote(this)) {
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  menu_->addAction(icon("fit"), "Fit\t0", this, &SceneView::fit);
  menu_->addAction(icon("copy"), "Copy Image", this, [this] {
    saving_.start(
        [scene = scene_, captions = captions_, dark = theme().dark](Engine*, const Cancel&) {
          return [image = sceneImage(withCaptions(*scene, captions), dark)] {
            QApplication::clipboard()->setImage(image);
          };
        },
        {});
  });
  for (const QString suffix : {"svg", "png", "pdf"})
    menu_->addAction("Save as " + suffix.toUpper() + "…", this, [this, suffix] { save(suffix); });
  menu_->addSeparator();
}

QWidget* SceneView::menuButton() const {
  QToolButton* button =
      toolButton(accessibleName() + " options", "View and export", icon("settings", &Theme::muted));
  button->setMenu(menu_);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

void SceneView::setScene(std::shared_ptr<const Scene> scene, bool sameLayout) {
  scene_ = std::move(scene);
  setAccessibleDescription(qs(scene_->title));
  note_->say({});
  if (!sameLayout) {
    rendering_.cancel();
    image_ = {};
    moved_ = {};
  }
  update();
}

void SceneView::setEmpty(const QString& why) {
  setScene(std::make_shared<Scene>());
  note_->say(capitalised(why));
}

void SceneView::setStrength(double strength) {
  strength_ = strength;
  update();
}

QTransform SceneView::transform() const {
  const double largest = fontMetrics().height() / 13.0 * std::max(1.0, height() / 420.0);
  const double scale = std::clamp(
      std::min(width() / std::max(scene_->width, 1.0), height() / std::max(scene_->height, 1.0)),
      1e-4, largest);
  return QTransform(scale, 0, 0, scale, std::round((width() - scale * scene_->width) / 2),
                    std::round((height() - scale * scene_->height) / 2)) *
         moved_;
}

const Dot* SceneView::dotAt(const QPoint& point) const {
  const QPointF at = transform().inverted().map(QPointF(point));
  const auto distance = [&](const Dot& dot) { return QLineF(at, toPoint(dot.centre)).length(); };
  const auto nearest = std::ranges::min_element(scene_->dots, {}, distance);
  const bool close =
      nearest != scene_->dots.end() && distance(*nearest) < nearest->radius + 4 / transform().m11();
  return close && nearest->point >= 0 ? &*nearest : nullptr;
}

const Shape* SceneView::shapeAt(const QPoint& point) const {
  const QPointF at = transform().inverted().map(QPointF(point));
  for (auto shape = scene_->shapes.rbegin(); shape != scene_->shapes.rend(); ++shape)
    if (!(shape->tip.empty() && shape->target.empty()) &&
        outlineOf(*shape).containsPoint(at, Qt::OddEvenFill))
      return &*shape;
  return nullptr;
}

QImage SceneView::render(const Look& look) {
  QImage image(look.size * look.ratio, QImage::Format_ARGB32_Premultiplied);
  image.fill(Qt::transparent);
  QPainter painter(&image);
  painter.setWorldTransform(look.transform * QTransform::fromScale(look.ratio, look.ratio));
  paintScene(painter, *look.scene, look.dark, look.leastText / look.transform.m11());
  return image;
}

void SceneView::updateImage() {
  const Look look{scene_,       transform(),
                  size(),       devicePixelRatio(),
                  theme().dark, looseLabels ? fontMetrics().height() * 0.72 : 0};
  if ((look == imageLook_ && !image_.isNull()) || rendering_.pending())
    return;
  constexpr size_t paintedAtOnce = 300;
  if (scene_->dots.size() + scene_->arrows.size() + scene_->shapes.size() <= paintedAtOnce) {
    image_ = render(imageLook_ = look);
    return;
  }
  rendering_.start(
      [this, look](Engine*, const Cancel&) {
        return [this, look, image = render(look)] {
          image_ = image;
          imageLook_ = look;
          update();
        };
      },
      {});
}

void SceneView::paintEvent(QPaintEvent*) {
  updateImage();
  QPainter painter(this);
  painter.setOpacity(strength_);
  painter.setWorldTransform(imageLook_.transform.inverted() * transform());
  painter.drawImage(QRect({}, imageLook_.size), image_);
  painter.setOpacity(1);
  painter.setWorldTransform(transform());
  painter.setRenderHint(QPainter::Antialiasing);
  if (overlay)
    overlay(painter);
}

void SceneView::zoom(double factor, const QPointF& around) {
  factor = std::clamp(moved_.m11() * factor, 0.5, 60.0) / moved_.m11();
  moved_ *= QTransform(factor, 0, 0, factor, around.x() * (1 - factor), around.y() * (1 - factor));
  update();
}

void SceneView::fit() {
  moved_ = {};
  update();
}

void SceneView::wheelEvent(QWheelEvent* event) {
  zoom(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
}

void SceneView::mousePressEvent(QMouseEvent* event) {
  const bool taken = pressed && pressed(*event);
  grip_ = taken ? std::nullopt : std::optional(event->position());
  if (event->type() == QEvent::MouseButtonDblClick && !taken)
    fit();
}

void SceneView::mouseMoveEvent(QMouseEvent* event) {
  if (!grip_)
    return;
  const QPointF by = event->position() - *std::exchange(grip_, event->position());
  moved_ *= QTransform::fromTranslate(by.x(), by.y());
  update();
}

void SceneView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const int across = (key == Qt::Key_Left) - (key == Qt::Key_Right);
  const int down = (key == Qt::Key_Up) - (key == Qt::Key_Down);
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
    zoom(key == Qt::Key_Minus ? 0.8 : 1.25, QRectF(rect()).center());
  else if (key == Qt::Key_0)
    fit();
  else if (across || down)
    moved_ *= QTransform::fromTranslate(40 * across, 40 * down);
  else
    return QWidget::keyPressEvent(event);
  update();
}

bool SceneView::event(QEvent* event) {
  if (event->type() == QEvent::ContextMenu && contextMenuPolicy() == Qt::DefaultContextMenu) {
    menu_->popup(static_cast<QContextMenuEvent*>(event)->globalPos());
    return true;
  }
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Dot* dot = tipOf ? dotAt(help->pos()) : nullptr;
  const Shape* shape = dot ? nullptr : shapeAt(help->pos());
  QToolTip::showText(help->globalPos(), plainTip(dot     ? tipOf(*dot)
                                                 : shape ? qs(shape->tip)
                                                         : QString()));
  return true;
}

void SceneView::save(const QString& suffix) {
  QFileDialog dialog(this, "Save Figure",
                     accessibleName().toLower().replace(' ', '-') + '.' + suffix,
                     suffix.toUpper() + " (*." + suffix + ')');
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  if (dialog.exec() == QDialog::Accepted)
    saving_.start(
        [scene = scene_, captions = captions_, input = desk_.document.workspace().input,
         path = dialog.selectedFiles().front(), dark = theme().dark](Engine*, const Cancel&) {
          if (input)
            requireSafeOutput(path.toStdString(), Output::Other, *input);
          saveScene(withCaptions(*scene, captions), path, dark);
          return [] {};
        },
        desk_.notices.failure("The figure was not saved"));
}

} // namespace espalier::ui
