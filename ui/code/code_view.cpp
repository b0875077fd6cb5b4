#include "ui/code/code_view.h"

#include "ui/code/difference.h"
#include "ui/code/find_bar.h"
#include "ui/code/hanging_layout.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QApplication>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QSettings>
#include <QSyntaxHighlighter>
#include <QToolTip>

namespace espalier::ui {

/// Colouring more than this at once would hold up the window.
constexpr int mostColouredLines = 3000;

class CodeView::Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

  /// Qt clears the colours now, and would report that change to panes that are half destroyed.
  ~Highlighter() override {
    if (document())
      document()->blockSignals(true);
  }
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

CodeView::CodeView(const QString& name, LineWrapMode wrap)
    : gutter_(new QWidget(this)), highlighter_(new Highlighter(this)), find_(new FindBar(this)) {
  auto* text = new QTextDocument(this);
  text->setDocumentLayout(new HangingLayout(text));
  setDocument(text);
  highlighter_->setDocument(text);
  setLineWrapMode(wrap);
  setAccessibleName(name);
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setTabChangesFocus(true);
  setAcceptDrops(false);
  viewport()->setAcceptDrops(false);
  watchEvents(gutter_, [this](QEvent* event) {
    if (event->type() == QEvent::Paint)
      paintGutter();
    return event->type() == QEvent::MouseButtonPress &&
           toggleFoldAt(static_cast<QMouseEvent*>(event)->pos().y(), true);
  });
  connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::layOutGutter);
  addOptions();
  followTheme(this, [this] {
    applyFont();
    highlighter_->rehighlight();
  });
}

/// Each view remembers its own choices, under its name.
void CodeView::addOptions() {
  const auto add = [this](const QString& text, const QList<QKeySequence>& keys, const auto& act) {
    QAction* action = addAction(text);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    connect(action, &QAction::triggered, this, act);
    return action;
  };
  const QString wrapKey = "wrap/" + accessibleName();
  const auto wrap = [this, wrapKey](bool on) {
    QSettings().setValue(wrapKey, on);
    setLineWrapMode(on ? WidgetWidth : NoWrap);
  };
  add("Find…", {QKeySequence::Find}, [this] { find_->open(); });
  add("Find Next", {Qt::Key_F3}, [this] { find_->step(1); });
  add("Find Previous", {Qt::SHIFT | Qt::Key_F3}, [this] { find_->step(-1); });
  QAction* wrapping = add("Wrap Lines", {{"Alt+Z"}}, wrap);
  wrapping->setCheckable(true);
  wrapping->setChecked(QSettings().value(wrapKey, lineWrapMode() != NoWrap).toBool());
  setLineWrapMode(wrapping->isChecked() ? WidgetWidth : NoWrap);
  folding_ = add("Fold Remainders", {}, [this](bool on) {
    for (const Fold& fold : folds_)
      setClosed(fold, on);
  });
  folding_->setCheckable(true);
  folding_->setChecked(true);
  folding_->setVisible(false);
  add("Zoom In", {{"Ctrl++"}, {"Ctrl+="}}, [this] { setZoom(zoom_ + 1); });
  add("Zoom Out", {{"Ctrl+-"}}, [this] { setZoom(zoom_ - 1); });
  add("Usual Size", {{"Ctrl+0"}}, [this] { setZoom(0); });
  zoom_ = QSettings().value("zoom/" + accessibleName()).toInt();
}

QWidget* CodeView::menuButton() {
  QToolButton* button = toolButton(accessibleName() + " options", "Find, wrap and zoom",
                                   icon("search", &Theme::muted));
  auto* menu = new QMenu(button);
  menu->addActions(actions());
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

void CodeView::contextMenuEvent(QContextMenuEvent* event) {
  QMenu* menu = createStandardContextMenu();
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addSeparator();
  menu->addActions(actions());
  menu->popup(event->globalPos());
}

void CodeView::setZoom(int zoom) {
  zoom_ = std::clamp(zoom, -5, 12);
  QSettings().setValue("zoom/" + accessibleName(), zoom_);
  applyFont();
}

void CodeView::applyFont() {
  setFont(scaled(codeFont(), std::pow(1.1, zoom_)));
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  layOutGutter();
}

void CodeView::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier))
    return QPlainTextEdit::wheelEvent(event);
  // A touchpad turns in parts of a notch.
  turned_ += event->angleDelta().y();
  setZoom(zoom_ + turned_ / QWheelEvent::DefaultDeltasPerStep);
  turned_ %= QWheelEvent::DefaultDeltasPerStep;
}

void CodeView::setCode(const QString& text, Language language) {
  signs_.clear();
  viewport()->update();
  if (language == highlighter_->language && text == toPlainText())
    return;
  highlighter_->language = language;
  const int top = firstVisibleBlock().blockNumber();
  folds_.clear();
  closed_.clear();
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
  setFolds({});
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
    inView |= marked_.contains(block.blockNumber()) && !closed_.contains(block.blockNumber()) &&
              rect.bottom() <= viewport()->height();
  });
  const auto shown = std::ranges::find_if(marked_, [this](int line) {
    return document()->findBlockByNumber(line).isVisible() && !closed_.contains(line);
  });
  if (!inView)
    scrollTo(shown == marked_.end() ? *marked_.begin() : *shown);
  viewport()->update();
}

void CodeView::scrollTo(int line) {
  verticalScrollBar()->setValue(document()->findBlockByNumber(line).firstLineNumber() - 2);
}

void CodeView::forVisibleLines(const std::function<void(const QTextBlock&, const QRectF&)>& visit) {
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    if (!block.isVisible())
      continue;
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
  painter.begin(viewport());
  forVisibleLines([&](const QTextBlock& block, const QRectF& rect) {
    if (closed_.contains(block.blockNumber()))
      paintFold(painter, block, rect);
  });
}

void CodeView::paintNote(QPainter& painter, const QTextBlock& block, const QRectF& rect) {
  const auto found = notes_.find(block.blockNumber());
  if (found == notes_.end() || block.layout()->lineCount() == 0)
    return;
  const Note& note = found->second;
  if (note.tone == Tone::Bad)
    painter.fillRect(rect, tint(theme().bad));
  const QTextLine last = block.layout()->lineAt(block.layout()->lineCount() - 1);
  const qreal end = contentOffset().x() + last.naturalTextRect().right();
  const QRectF place = rect.adjusted(end + 16, last.y(), -4, 0);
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
    const QRect place(0, rect.top(), gutter_->width() - 5, fontMetrics().height());
    if (foldAt(line)) {
      painter.setPen(theme().accent);
      painter.drawText(place, Qt::AlignRight, closed_.contains(line) ? "▸" : "▾");
    } else if (const auto note = notes_.find(line); note != notes_.end()) {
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
  find_->place();
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  layOutGutter();
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  if (event->button() != Qt::LeftButton || textCursor().hasSelection() ||
      !toggleFoldAt(event->pos().y(), false))
    Q_EMIT linePicked(textCursor().blockNumber());
}

void CodeView::keyPressEvent(QKeyEvent* event) {
  const QTextBlock before = textCursor().block();
  if (const Fold* fold = foldAt(before.blockNumber()); fold && event->key() == Qt::Key_Return)
    return setClosed(*fold, !closed_.contains(fold->first));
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
