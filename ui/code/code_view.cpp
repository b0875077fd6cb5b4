#include "ui/code/code_view.h"

#include "ui/code/difference.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QToolTip>

namespace espalier::ui {

/// Colouring more than this at once would hold up the window.
constexpr int mostColouredLines = 3000;

class CodeView::Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;
  Language language = Language::C;

protected:
  void highlightBlock(const QString& text) override {
    if (currentBlock().blockNumber() > mostColouredLines)
      return;
    bool inComment = previousBlockState() == 1;
    for (const QTextLayout::FormatRange& range : colourLine(text, language, inComment))
      setFormat(range.start, range.length, range.format);
    setCurrentBlockState(inComment ? 1 : 0);
  }
};

CodeView::CodeView(const QString& name)
    : gutter_(new QWidget(this)), highlighter_(new Highlighter(document())) {
  setAccessibleName(name);
  setLineWrapMode(NoWrap);
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setTabChangesFocus(true);
  setAcceptDrops(false);
  viewport()->setAcceptDrops(false);
  watchEvents(gutter_, [this](QEvent* event) {
    if (event->type() == QEvent::Paint)
      paintGutter();
    return false;
  });
  connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::layOutGutter);
  followTheme(this, [this] {
    setFont(codeFont());
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    highlighter_->rehighlight();
    layOutGutter();
  });
}

void CodeView::setCode(const QString& text, Language language) {
  signs_.clear();
  viewport()->update();
  if (language == highlighter_->language && text == toPlainText())
    return;
  highlighter_->language = language;
  const int top = verticalScrollBar()->value();
  setPlainText(text);
  verticalScrollBar()->setValue(top);
}

void CodeView::setDifference(const QString& before, const QString& after) {
  QStringList lines;
  std::map<int, QChar> signs;
  for (const DifferenceLine& line : difference(before.split('\n'), after.split('\n'))) {
    if (line.change != DifferenceLine::Change::Kept)
      signs[lines.size()] = line.change == DifferenceLine::Change::Added ? u'+' : u'−';
    lines << line.text;
  }
  setCode(lines.join('\n'));
  signs_ = std::move(signs);
  if (!signs_.empty())
    scrollTo(signs_.begin()->first);
}

void CodeView::setNotes(std::map<int, Note> notes) {
  notes_ = std::move(notes);
  gutter_->update();
  viewport()->update();
}

void CodeView::setMarkedLines(std::set<int> lines) {
  marked_ = std::move(lines);
  bool inView = marked_.empty() || hasFocus();
  forVisibleLines([&](const QTextBlock& block, const QRectF& rect) {
    inView |= marked_.contains(block.blockNumber()) && rect.bottom() <= viewport()->height();
  });
  if (!inView)
    scrollTo(*marked_.begin());
  viewport()->update();
}

void CodeView::scrollTo(int line) {
  verticalScrollBar()->setValue(line - 2);
}

void CodeView::forVisibleLines(const std::function<void(const QTextBlock&, const QRectF&)>& visit) {
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const qreal top = blockBoundingGeometry(block).translated(contentOffset()).top();
    if (top > viewport()->height())
      return;
    visit(block, QRectF(0, top, viewport()->width(), block.layout()->boundingRect().height()));
  }
}

void CodeView::paintEvent(QPaintEvent* event) {
  QPainter painter(viewport());
  forVisibleLines([&](const QTextBlock& block, const QRectF& rect) {
    if (const auto sign = signs_.find(block.blockNumber()); sign != signs_.end())
      painter.fillRect(rect, tint(sign->second == '+' ? theme().good : theme().bad));
    else if (marked_.contains(block.blockNumber()))
      painter.fillRect(rect, theme().selection);
    paintNote(painter, block, rect);
  });
  painter.end();
  QPlainTextEdit::paintEvent(event);
}

void CodeView::paintNote(QPainter& painter, const QTextBlock& block, const QRectF& rect) {
  const auto found = notes_.find(block.blockNumber());
  if (found == notes_.end() || block.layout()->lineCount() == 0)
    return;
  const Note& note = found->second;
  if (note.tone == Tone::Bad)
    painter.fillRect(rect, tint(theme().bad));
  const qreal end = contentOffset().x() + block.layout()->lineAt(0).naturalTextRect().right();
  const QRectF place = rect.adjusted(end + 16, 0, -4, 0);
  painter.setFont(scaled(QApplication::font(), 0.9));
  painter.setPen(colourOf(note.tone));
  painter.drawText(place, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(note.text, Qt::ElideRight, place.width()));
}

void CodeView::paintGutter() {
  QPainter painter(gutter_);
  painter.fillRect(gutter_->rect(), theme().base);
  painter.setFont(font());
  forVisibleLines([&](const QTextBlock& block, const QRectF& rect) {
    const int line = block.blockNumber();
    const QRect place(0, rect.top(), gutter_->width() - 5, rect.height());
    if (const auto note = notes_.find(line); note != notes_.end()) {
      const int side = place.height() - 2;
      iconOf(note->second.tone).paint(&painter, place.right() - side, place.top() + 1, side, side);
    } else if (const auto sign = signs_.find(line); sign != signs_.end()) {
      painter.setPen(sign->second == '+' ? theme().good : theme().bad);
      painter.drawText(place, Qt::AlignRight, sign->second);
    } else if (signs_.empty()) {
      painter.setPen(theme().faint);
      painter.drawText(place, Qt::AlignRight, QString::number(line + 1));
    }
  });
}

void CodeView::layOutGutter() {
  const int width =
      fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 12;
  setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(0, viewport()->y(), width, height());
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  layOutGutter();
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  Q_EMIT linePicked(textCursor().blockNumber());
}

void CodeView::keyPressEvent(QKeyEvent* event) {
  const QTextBlock before = textCursor().block();
  QPlainTextEdit::keyPressEvent(event);
  if (textCursor().block() == before)
    return;
  if (event->key() == Qt::Key_Return && !isReadOnly()) {
    static const QRegularExpression indentation("^[ \t]*");
    insertPlainText(indentation.match(before.text()).captured());
  } else {
    Q_EMIT linePicked(textCursor().blockNumber());
  }
}

bool CodeView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip)
    return QPlainTextEdit::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto note = notes_.find(cursorForPosition(help->pos()).blockNumber());
  QToolTip::showText(help->globalPos(), note == notes_.end() ? "" : plainTip(note->second.tip));
  return true;
}

} // namespace espalier::ui
