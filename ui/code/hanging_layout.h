#pragma once

#include <QPlainTextDocumentLayout>

namespace espalier::ui {

/// Indents the rest of a wrapped line beyond its start, so that nested code keeps its shape.
class HangingLayout : public QPlainTextDocumentLayout {
public:
  using QPlainTextDocumentLayout::QPlainTextDocumentLayout;

  QRectF blockBoundingRect(const QTextBlock& block) const override;
};

} // namespace espalier::ui
