#pragma once

#include <QTextLayout>

namespace espalier::ui {

enum class Language { C, Ir, Isl };

/// The colours of one line. `inComment` is whether a /* comment is open, before and after.
QList<QTextLayout::FormatRange> colourLine(const QString& line, Language language, bool& inComment);

/// Paints one line of C in its colours, in the painter's font, and elided to fit.
void drawCode(QPainter& painter, const QRectF& rect, const QString& line);

} // namespace espalier::ui
