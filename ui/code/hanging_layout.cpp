#include "ui/code/hanging_layout.h"

#include <QFontMetricsF>
#include <QTextBlock>

#include <algorithm>

namespace espalier::ui {
namespace {

void hangLines(QTextLayout& layout, const QString& text) {
  const QTextLine first = layout.lineAt(0);
  const qreal left = first.x();
  const qreal width = first.width();
  const qreal pitch = layout.lineAt(1).y() - first.y();
  const auto start = std::ranges::find_if(text, [](QChar letter) { return !letter.isSpace(); });
  const qreal indent = std::min(first.cursorToX(static_cast<int>(start - text.begin())) - left +
                                    QFontMetricsF(layout.font()).horizontalAdvance("     "),
                                width / 2);
  layout.beginLayout();
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    const qreal inset = line.lineNumber() == 0 ? 0 : indent;
    line.setLeadingIncluded(true);
    line.setLineWidth(width - inset);
    line.setPosition({left + inset, pitch * line.lineNumber()});
  }
  layout.endLayout();
}

} // namespace

// Qt has no hook for laying out a block, but asks for this before it uses one.
QRectF HangingLayout::blockBoundingRect(const QTextBlock& block) const {
  if (!block.isValid() || !block.isVisible())
    return QPlainTextDocumentLayout::blockBoundingRect(block);
  ensureBlockLayout(block);
  QTextLayout& layout = *block.layout();
  if (const int lines = layout.lineCount();
      lines > 1 && layout.lineAt(0).width() > 0 && layout.lineAt(1).x() == layout.lineAt(0).x()) {
    hangLines(layout, block.text());
    if (layout.lineCount() != lines) {
      QTextBlock(block).setLineCount(layout.lineCount());
      Q_EMIT document()->documentLayout()->documentSizeChanged(documentSize());
    }
  }
  return QPlainTextDocumentLayout::blockBoundingRect(block);
}

} // namespace espalier::ui
