#include "ui/code/code_view.h"

#include <QAction>
#include <QApplication>
#include <QPainter>
#include <QTextBlock>

namespace espalier::ui {

void CodeView::setFolds(std::vector<Fold> folds) {
  if (folds == folds_)
    return;
  for (const Fold& fold : folds_)
    setClosed(fold, false);
  folds_ = std::move(folds);
  folding_->setVisible(!folds_.empty());
  for (const Fold& fold : folds_)
    setClosed(fold, folding_->isChecked());
}

const CodeView::Fold* CodeView::foldAt(int line) const {
  const auto fold = std::ranges::find(folds_, line, &Fold::first);
  return fold == folds_.end() ? nullptr : &*fold;
}

void CodeView::reveal(int line) {
  for (const Fold& fold : folds_)
    if (fold.first <= line && line <= fold.last)
      setClosed(fold, false);
}

/// The first line stays, and the summary is painted over it.
void CodeView::setClosed(const Fold& fold, bool closed) {
  if (!(closed ? closed_.insert(fold.first).second : closed_.erase(fold.first) > 0))
    return;
  for (QTextBlock block = document()->findBlockByNumber(fold.first + 1);
       block.isValid() && block.blockNumber() <= fold.last; block = block.next()) {
    block.setVisible(!closed);
    block.setLineCount(closed ? 0 : std::max(1, block.layout()->lineCount()));
  }
  auto* layout = static_cast<QPlainTextDocumentLayout*>(document()->documentLayout());
  layout->requestUpdate();
  Q_EMIT layout->documentSizeChanged(layout->documentSize());
}

bool CodeView::toggleFoldAt(int y, bool inGutter) {
  const int line = cursorForPosition({0, y}).blockNumber();
  const Fold* fold = foldAt(line);
  if (!fold || !(inGutter || closed_.contains(line)))
    return false;
  setClosed(*fold, !closed_.contains(line));
  return true;
}

void CodeView::paintFold(QPainter& painter, const QTextBlock& block, const QRectF& rect) {
  const QString text = "⋯  " + foldAt(block.blockNumber())->summary;
  const qsizetype indent = block.text().size() - block.text().trimmed().size();
  painter.fillRect(rect, theme().base);
  painter.setFont(scaled(QApplication::font(), 0.85 * std::pow(1.1, zoom_)));
  const QRectF pill(contentOffset().x() + document()->documentMargin() +
                        QFontMetricsF(font()).horizontalAdvance(QString(indent, ' ')),
                    rect.top() + 0.5, painter.fontMetrics().horizontalAdvance(text) + 14,
                    fontMetrics().height() - 1);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(tint(theme().muted));
  painter.drawRoundedRect(pill, 4, 4);
  painter.setPen(theme().muted);
  painter.drawText(pill, Qt::AlignCenter, text);
}

} // namespace espalier::ui
