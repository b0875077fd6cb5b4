#include "ui/lesson/prose.h"

#include "ui/common/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QApplication>

namespace espalier::ui {

Prose::Prose(const QString& name) {
  setAccessibleName(name);
  setOpenLinks(false);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setIndentWidth(18);
  connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
          [this](const QSizeF& size) { setFixedHeight(qCeil(size.height()) + 2 * frameWidth()); });
  followTheme(this, [this] {
    constexpr double forReading = 1.1;
    setFont(scaled(QApplication::font(), forReading));
    render();
  });
}

bool Prose::say(const QString& markdown) {
  setHidden(markdown.isEmpty());
  if (std::exchange(markdown_, markdown) == markdown)
    return false;
  render();
  return true;
}

void Prose::render() {
  document()->setMarkdown(markdown_,
                          {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
  QTextBlockFormat airy;
  airy.setLineHeight(112, QTextBlockFormat::ProportionalHeight);
  QTextCursor all(document());
  all.select(QTextCursor::Document);
  all.mergeBlockFormat(airy);
}

} // namespace espalier::ui
