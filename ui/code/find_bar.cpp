#include "ui/code/find_bar.h"

#include "ui/code/code_view.h"
#include "ui/common/widgets.h"

#include <QApplication>
#include <QKeyEvent>

namespace espalier::ui {
namespace {

/// Each one that is highlighted makes painting slower.
constexpr std::ptrdiff_t mostHighlighted = 300;

} // namespace

FindBar::FindBar(CodeView* view)
    : QFrame(view), view_(view), text_(lineEdit("Text to find", "Find")),
      count_(plainLabel({}, true)) {
  setObjectName("findBar");
  count_->setWordWrap(false);
  QToolButton* close = toolButton("Close the search", "Close (Esc)", icon("close", &Theme::faint));
  setLayout(row({text_, count_, close}, 4));
  followTheme(this, [this] { setFont(QApplication::font()); });
  hide();

  connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
  connect(text_, &QLineEdit::textChanged, this, [this] { step(0); });
  connect(view, &QPlainTextEdit::textChanged, this, [this] {
    if (!isHidden())
      search();
  });
  watchEvents(text_, [this](QEvent* event) {
    if (event->type() != QEvent::KeyPress)
      return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->key() == Qt::Key_Escape)
      dismiss();
    else if (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter)
      step(key->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    else if (key->key() == Qt::Key_Up || key->key() == Qt::Key_Down)
      step(key->key() == Qt::Key_Up ? -1 : 1);
    else
      return false;
    return true;
  });
}

void FindBar::open() {
  show();
  place();
  if (const QString chosen = view_->textCursor().selectedText();
      !chosen.isEmpty() && !chosen.contains(QChar::ParagraphSeparator))
    text_->setText(chosen);
  search();
  text_->selectAll();
  text_->setFocus();
}

void FindBar::place() {
  const QRect room = view_->viewport()->geometry();
  const int width = std::min(room.width(), 20 * fontMetrics().height());
  setGeometry(room.right() - width - 2, 2, width, sizeHint().height());
}

void FindBar::search() {
  const QString wanted = text_->text();
  const QString all = view_->toPlainText();
  const auto cases = wanted == wanted.toLower() ? Qt::CaseInsensitive : Qt::CaseSensitive;
  matches_.clear();
  for (qsizetype at = 0; !wanted.isEmpty() && (at = all.indexOf(wanted, at, cases)) >= 0;
       at += wanted.size())
    matches_.push_back(static_cast<int>(at));

  const auto current =
      std::ranges::lower_bound(matches_, view_->textCursor().selectionStart()) - matches_.begin();
  QList<QTextEdit::ExtraSelection> highlights;
  for (auto match = std::max<std::ptrdiff_t>(0, current - mostHighlighted / 2);
       match < std::ssize(matches_) && highlights.size() < mostHighlighted; ++match) {
    QTextEdit::ExtraSelection& highlight = highlights.emplace_back();
    highlight.cursor = QTextCursor(view_->document());
    highlight.cursor.setPosition(matches_[match]);
    highlight.cursor.setPosition(matches_[match] + wanted.size(), QTextCursor::KeepAnchor);
    highlight.format.setBackground(tint(theme().caution, 0.35));
  }
  view_->setExtraSelections(highlights);
  count_->setText(wanted.isEmpty()   ? QString()
                  : matches_.empty() ? "not found"
                                     : QString("%1 of %2")
                                           .arg(std::min(current + 1, std::ssize(matches_)))
                                           .arg(matches_.size()));
}

void FindBar::step(int direction) {
  if (isHidden())
    open();
  search();
  if (matches_.empty())
    return;
  QTextCursor cursor = view_->textCursor();
  const int from = cursor.selectionStart() + (direction > 0 && cursor.hasSelection() ? 1 : 0);
  const auto next = std::ranges::lower_bound(matches_, from) - matches_.begin();
  const int position =
      matches_[(next + (direction < 0 ? std::ssize(matches_) - 1 : 0)) % std::ssize(matches_)];
  cursor.setPosition(position);
  cursor.setPosition(position + text_->text().size(), QTextCursor::KeepAnchor);
  view_->reveal(cursor.blockNumber());
  view_->setTextCursor(cursor);
  view_->centerCursor();
  search();
}

void FindBar::dismiss() {
  view_->setExtraSelections({});
  view_->setFocus();
  hide();
}

} // namespace espalier::ui
