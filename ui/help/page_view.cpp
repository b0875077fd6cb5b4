#include "ui/help/page_view.h"

#include "ui/code/highlighter.h"
#include "ui/common/theme.h"

#include <QApplication>
#include <QPainter>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextTable>

namespace espalier::ui {
namespace {

constexpr int pageMargin = 18;

QTextCursor spanOf(const QTextBlock& block, int start, int length) {
  QTextCursor cursor(block);
  cursor.setPosition(block.position() + start);
  cursor.setPosition(cursor.position() + length, QTextCursor::KeepAnchor);
  return cursor;
}

/// Calls `visit` for each run of characters with one format.
void visitRuns(const QTextDocument& document,
               const std::function<void(QTextCursor&, const QTextCharFormat&)>& visit) {
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    for (const QTextLayout::FormatRange& run : block.textFormats()) {
      QTextCursor cursor = spanOf(block, run.start, run.length);
      visit(cursor, run.format);
    }
  }
}

bool isCodeLine(const QTextBlock& block) {
  return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

QTextCharFormat codeFormat() {
  QTextCharFormat format;
  format.setFont(codeFont(), QTextCharFormat::FontPropertiesSpecifiedOnly);
  return format;
}

/// The size at which a picture was meant to be seen.
QSize naturalSize(const QString& path) {
  return path.endsWith(".svg") ? QSvgRenderer(path).defaultSize() : QImageReader(path).size();
}

/// On white, since figures are drawn for paper.
QImage renderPicture(const QString& path, const QSize& pixels) {
  if (!path.endsWith(".svg"))
    return QImage(path).scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  QImage image(pixels, QImage::Format_RGB32);
  image.fill(Qt::white);
  QPainter painter(&image);
  QSvgRenderer(path).render(&painter);
  return image;
}

} // namespace

PageView::PageView(const QList<ManualPage>& pages) : pages_(pages) {
  setAccessibleName("Page of the manual");
  setOpenLinks(false);
  // Else the bar would come and go as the pictures follow the width.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
}

void PageView::showPage(const ManualPage& page, const QString& anchor, const QStringList& words) {
  page_ = page;
  setExtraSelections({});
  document()->setDefaultFont(QApplication::font());
  QTextCursor edit(document());
  document()->setMarkdown(page.markdown,
                          {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
  edit.beginEditBlock();
  document()->setDocumentMargin(pageMargin);
  styleLinksAndCode();
  styleBlocks();
  styleTables();
  fitPictures();
  edit.endEditBlock();
  moveCursor(QTextCursor::Start);
  mark(anchor, words);
  scrollToAnchor(anchor);
}

void PageView::styleBlocks() {
  const int line = fontMetrics().height();
  qsizetype section = 0;
  bool inComment = false;
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    QTextBlockFormat format = block.blockFormat();
    QTextCursor whole = spanOf(block, 0, block.length() - 1);
    if (format.headingLevel() > 0) {
      QTextCharFormat heading;
      heading.setAnchor(true);
      heading.setAnchorNames({page_.sections.value(section++).anchor});
      whole.mergeCharFormat(heading);
      format.setTopMargin(format.headingLevel() == 1 ? 0 : 1.3 * line);
      format.setBottomMargin(0.4 * line);
    } else if (isCodeLine(block)) {
      format.setNonBreakableLines(false);
      format.setBackground(tint(theme().muted, 0.09));
      format.setTopMargin(0);
      format.setBottomMargin(isCodeLine(block.next()) ? 0 : 0.6 * line);
      whole.mergeCharFormat(codeFormat());
      if (format.stringProperty(QTextFormat::BlockCodeLanguage) == "c")
        for (const auto& colour : colourLine(block.text(), Language::C, inComment))
          spanOf(block, colour.start, colour.length).mergeCharFormat(colour.format);
    } else {
      const double gap = whole.currentTable() ? 0 : block.textList() ? 0.3 : 0.6;
      format.setTopMargin(0);
      format.setBottomMargin(gap * line);
    }
    whole.setBlockFormat(format);
  }
}

void PageView::styleLinksAndCode() {
  const QString fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
  visitRuns(*document(), [&](QTextCursor& cursor, QTextCharFormat format) {
    if (format.fontFixedPitch() || format.font().family() == fixed)
      format.merge(codeFormat());
    if (format.isAnchor()) {
      const QString target = resolveManualLink(page_.name, format.anchorHref()).section('#', 0, 0);
      const bool leads = !QUrl(format.anchorHref()).isRelative() || findManualPage(pages_, target);
      format.setAnchor(leads);
      format.setForeground(leads ? theme().accent : theme().text);
      if (!leads)
        format.clearProperty(QTextFormat::AnchorHref);
    }
    cursor.setCharFormat(format);
  });
}

void PageView::styleTables() {
  for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
    if (auto* table = qobject_cast<QTextTable*>(frame)) {
      QTextTableFormat format = table->format();
      format.setBorder(0);
      format.setBorderCollapse(true);
      format.setCellSpacing(0);
      format.setCellPadding(5);
      format.setBottomMargin(0.6 * fontMetrics().height());
      table->setFormat(format);
      for (int row = 0; row < table->rows(); ++row) {
        for (int column = 0; column < table->columns(); ++column) {
          QTextTableCell cell = table->cellAt(row, column);
          QTextTableCellFormat rule = cell.format().toTableCellFormat();
          rule.setBottomBorder(1);
          rule.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
          rule.setBottomBorderBrush(row == 0 ? theme().faint : theme().line);
          cell.setFormat(rule);
        }
      }
    }
  }
}

void PageView::fitPictures() {
  const int room = std::max(1, viewport()->width() - 2 * pageMargin - 2);
  visitRuns(*document(), [&](QTextCursor& cursor, const QTextCharFormat& format) {
    if (!format.isImageFormat())
      return;
    QTextImageFormat picture = format.toImageFormat();
    const QString path = ":/docs/" + resolveManualLink(page_.name, picture.name());
    QSize size = naturalSize(path);
    if (size.width() > room)
      size.scale(room, size.height(), Qt::KeepAspectRatio);
    if (size.isEmpty() || size.width() == picture.width())
      return;
    QImage image = renderPicture(path, size * devicePixelRatio());
    image.setDevicePixelRatio(devicePixelRatio());
    document()->addResource(QTextDocument::ImageResource, picture.name(), image);
    picture.setWidth(size.width());
    picture.setHeight(size.height());
    cursor.setCharFormat(picture);
  });
}

/// The heading is marked too, since one near the end of the page cannot scroll to the top.
void PageView::mark(const QString& anchor, const QStringList& words) {
  QList<ExtraSelection> marks;
  const auto add = [&](const QTextCursor& cursor, const QColor& colour) {
    marks.append({cursor, {}});
    marks.back().format.setBackground(colour);
  };
  visitRuns(*document(), [&](const QTextCursor& cursor, const QTextCharFormat& format) {
    if (format.anchorNames().contains(anchor))
      add(cursor, theme().selection);
  });
  // One or two letters would mark most of the page.
  for (const QString& word : words)
    if (word.size() > 2)
      for (QTextCursor at = document()->find(word); !at.isNull(); at = document()->find(word, at))
        add(at, tint(theme().caution, 0.3));
  setExtraSelections(marks);
}

void PageView::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  fitPictures();
}

} // namespace espalier::ui
