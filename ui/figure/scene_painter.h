#pragma once

// Scenes in Qt's terms. Any thread may paint one on an image.

#include "core/figure/scene.h"

#include <QColor>
#include <QPolygonF>

class QPainter;

namespace espalier::ui {

QColor toColour(const Paint& paint, bool dark);
QPointF toPoint(const Position& position);
QPolygonF outlineOf(const Shape& shape);

/// Leaves out dots and arrows that are far outside the painter's window. Labels grow a little
/// to reach `leastText`, in the scene's units.
void paintScene(QPainter& painter, const Scene& scene, bool dark, double leastText = 0);
void paintArrow(QPainter& painter, const Arrow& arrow, bool dark);
/// For the screen: quick enough to move ten thousand dots in every frame.
void stampDots(QPainter& painter, const std::vector<Dot>& dots, bool dark);

/// The bytes of a file in the format "svg", "png" or "pdf". Throws Error.
std::string sceneFile(const Scene& scene, const std::string& format, bool dark);
/// Writes SVG, PNG or PDF, as the path's extension says, atomically. Throws Error.
void saveScene(const Scene& scene, const QString& path, bool dark);
QImage sceneImage(const Scene& scene, bool dark);

} // namespace espalier::ui
