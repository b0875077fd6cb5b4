#include "ui/code/highlighter.h"

#include "ui/common/theme.h"

#include <QPainter>
#include <QRegularExpression>

namespace espalier::ui {
namespace {

/// The groups are: comment, string, keyword, number.
QRegularExpression tokens(const QString& comment, const QString& keyword) {
  return QRegularExpression("(" + comment + R"re()|("(?:[^"\\]|\\.)*+")|()re" + keyword +
                            R"re()|(\b\d[\w.]*))re");
}

const QRegularExpression& tokensOf(Language language) {
  static const QRegularExpression byLanguage[] = {
      tokens(R"(//.*|/\*.*?(?:\*/|$))",
             R"(^\s*#\s*\w+|\b(?:for|if|else|while|do|return|break|continue|switch|case|goto|)"
             "void|char|short|int|long|float|double|unsigned|signed|size_t|bool|auto|const|"
             R"(static|inline|extern|restrict|struct|enum|typedef|sizeof|template|class)\b)"),
      tokens(";.*", R"((?<![%@.\w])(?:define|declare|br|ret|phi|load|store|call|alloca|)"
                    R"(getelementptr|[if]cmp|f?add|f?sub|f?mul|[fsu]div|[sz]ext|select|label)\b)"),
      tokens("#.*", R"(\b\w+(?=:))")};
  return byLanguage[static_cast<int>(language)];
}

QTextLayout::FormatRange coloured(qsizetype start, qsizetype length, const QColor& colour) {
  QTextLayout::FormatRange range{static_cast<int>(start), static_cast<int>(length), {}};
  range.format.setForeground(colour);
  return range;
}

} // namespace

QList<QTextLayout::FormatRange> colourLine(const QString& line, Language language,
                                           bool& inComment) {
  QList<QTextLayout::FormatRange> ranges;
  qsizetype from = 0;
  if (inComment) {
    const qsizetype end = line.indexOf("*/");
    inComment = end < 0;
    from = inComment ? line.size() : end + 2;
    ranges << coloured(0, from, theme().muted);
  }
  const QColor colours[] = {theme().muted, theme().string, theme().keyword, theme().number};
  for (auto matches = tokensOf(language).globalMatch(line, from); matches.hasNext();) {
    const QRegularExpressionMatch match = matches.next();
    ranges << coloured(match.capturedStart(), match.capturedLength(),
                       colours[match.lastCapturedIndex() - 1]);
    inComment = match.capturedView().startsWith(u"/*") && !match.capturedView().endsWith(u"*/");
  }
  return ranges;
}

void drawCode(QPainter& painter, const QRectF& rect, const QString& line) {
  const QString shown =
      painter.fontMetrics().elidedText(line, Qt::ElideRight, static_cast<int>(rect.width()) + 1);
  bool inComment = false;
  QTextLayout layout(shown, painter.font());
  layout.setFormats(colourLine(shown, Language::C, inComment));
  layout.beginLayout();
  layout.createLine();
  layout.endLayout();
  const qreal height = layout.lineAt(0).height();
  painter.setPen(theme().text);
  layout.draw(&painter, {rect.left(), std::round(rect.center().y() - height / 2)});
}

} // namespace espalier::ui
