#include "ui/figure/scene_painter.h"

#include "core/load/files.h"
#include "core/model/error.h"
#include "ui/common/text.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPainterPath>
#include <QPdfWriter>

namespace espalier::ui {
namespace {

QPolygonF toPolygon(const std::vector<Position>& corners) {
  QPolygonF polygon;
  for (const Position& corner : corners)
    polygon << toPoint(corner);
  return polygon;
}

/// What the painter can show, in the scene's units, and a margin.
QRectF visibleArea(const QPainter& painter) {
  return painter.worldTransform()
      .inverted()
      .mapRect(QRectF(painter.window()))
      .adjusted(-30, -30, 30, 30);
}

void paintShape(QPainter& painter, const Shape& shape, bool dark) {
  painter.setBrush(shape.fill.role == Role::None ? QBrush() : toColour(shape.fill, dark));
  painter.setPen(shape.stroke.role == Role::None ? Qt::NoPen
                                                 : QPen(toColour(shape.stroke, dark), shape.width));
  if (shape.rounding > 0)
    painter.drawRoundedRect(outlineOf(shape).boundingRect(), shape.rounding, shape.rounding);
  else
    painter.drawPolygon(outlineOf(shape));
}

void paintDot(QPainter& painter, const Dot& dot, bool dark) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(toColour(dot.paint, dark));
  if (dot.form == Dot::Form::Circle)
    painter.drawEllipse(toPoint(dot.centre), dot.radius, dot.radius);
  else
    painter.drawPolygon(toPolygon(dot.corners()));
}

void paintLabel(QPainter& painter, const Label& label, bool dark) {
  QFont font = label.code ? QFont("monospace") : QFont();
  font.setStyleHint(label.code ? QFont::Monospace : QFont::SansSerif);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setPixelSize(qRound(label.size));
  font.setBold(label.bold);
  painter.setFont(font);
  painter.setPen(toColour(label.paint, dark));
  const QFontMetricsF metrics(font);
  const QString text = qs(label.text);
  const double before = metrics.horizontalAdvance(text) * static_cast<int>(label.anchor) / 2;
  painter.drawText(toPoint(label.at) + QPointF(-before, metrics.capHeight() / 2), text);
}

QImage stampOf(Dot dot, double scale, bool dark) {
  const int side = 2 * static_cast<int>(std::ceil(dot.radius * scale * 1.5)) + 2;
  QImage image(side, side, QImage::Format_ARGB32_Premultiplied);
  image.fill(Qt::transparent);
  QPainter painter(&image);
  painter.setRenderHint(QPainter::Antialiasing);
  dot.centre = {side / 2.0, side / 2.0};
  dot.radius *= scale;
  paintDot(painter, dot, dark);
  return image;
}

bool writePdf(const Scene& scene, QIODevice& file, bool dark) {
  QPdfWriter pdf(&file);
  pdf.setTitle(qs(scene.title));
  pdf.setResolution(72);
  pdf.setPageSize(
      QPageSize(QSizeF(scene.width, scene.height), QPageSize::Point, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  QPainter painter(&pdf);
  painter.fillRect(painter.window(), toColour({Role::Background}, dark));
  paintScene(painter, scene, dark);
  return painter.end();
}

} // namespace

QColor toColour(const Paint& paint, bool dark) {
  QColor colour = QColor::fromRgb(espalier::colourOf(paint, dark));
  colour.setAlphaF(paint.opacity);
  return colour;
}

QPointF toPoint(const Position& position) {
  return {position.x, position.y};
}

QPolygonF outlineOf(const Shape& shape) {
  return toPolygon(shape.corners);
}

void paintArrow(QPainter& painter, const Arrow& arrow, bool dark) {
  const QColor colour = toColour(arrow.paint, dark);
  QPainterPath curve(toPoint(arrow.from));
  curve.quadTo(toPoint(arrow.control), toPoint(arrow.to));
  painter.strokePath(
      curve, QPen(colour, arrow.width, arrow.dashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap));
  if (!arrow.head)
    return;
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawPolygon(toPolygon(arrow.headCorners()));
}

void paintScene(QPainter& painter, const Scene& scene, bool dark, double leastText) {
  painter.setRenderHint(QPainter::Antialiasing);
  const QRectF visible = visibleArea(painter);
  for (const Shape& shape : scene.shapes)
    paintShape(painter, shape, dark);
  for (const Arrow& arrow : scene.arrows)
    if (visible.intersects(
            QRectF(toPoint(arrow.from), toPoint(arrow.to)).normalized().adjusted(-1, -1, 1, 1)))
      paintArrow(painter, arrow, dark);
  for (const Dot& dot : scene.dots)
    if (visible.contains(toPoint(dot.centre)))
      paintDot(painter, dot, dark);
  for (Label label : scene.labels) {
    label.size = std::clamp(leastText, label.size, label.size * 1.4);
    paintLabel(painter, label, dark);
  }
}

void stampDots(QPainter& painter, const std::vector<Dot>& dots, bool dark) {
  const double ratio = painter.device()->devicePixelRatio();
  const QTransform toPixels = painter.worldTransform() * QTransform::fromScale(ratio, ratio);
  std::map<std::tuple<Dot::Form, QRgb, double>, QImage> stamps;
  painter.save();
  painter.setWorldTransform(QTransform::fromScale(1 / ratio, 1 / ratio));
  for (const Dot& dot : dots) {
    QImage& stamp = stamps[{dot.form, toColour(dot.paint, dark).rgba(), dot.radius}];
    if (stamp.isNull())
      stamp = stampOf(dot, toPixels.m11(), dark);
    painter.drawImage(toPixels.map(toPoint(dot.centre)).toPoint() -
                          QPoint(stamp.width(), stamp.height()) / 2,
                      stamp);
  }
  painter.restore();
}

QImage sceneImage(const Scene& scene, bool dark) {
  constexpr double longestSide = 5000;
  const double scale = std::min(3.0, longestSide / std::max({scene.width, scene.height, 1.0}));
  QImage image((QSizeF(scene.width, scene.height) * scale).toSize(), QImage::Format_RGB32);
  image.fill(toColour({Role::Background}, dark));
  QPainter painter(&image);
  painter.scale(scale, scale);
  paintScene(painter, scene, dark);
  return image;
}

std::string sceneFile(const Scene& scene, const std::string& format, bool dark) {
  if (format == "svg")
    return toSvg(scene, dark);
  QBuffer file;
  const bool drawn =
      file.open(QIODevice::WriteOnly) &&
      (format == "png" ? sceneImage(scene, dark).save(&file, "PNG") : writePdf(scene, file, dark));
  if (!drawn)
    throw Error("cannot draw the figure as " + format);
  return file.data().toStdString();
}

void saveScene(const Scene& scene, const QString& path, bool dark) {
  const QString suffix = QFileInfo(path).suffix().toLower();
  if (suffix != "svg" && suffix != "png" && suffix != "pdf")
    throw Error(path.toStdString() + ": end the name in .svg, .png or .pdf");
  writeAtomically(path.toStdString(), sceneFile(scene, suffix.toStdString(), dark));
}

} // namespace espalier::ui
