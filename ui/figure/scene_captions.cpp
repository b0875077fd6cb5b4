#include "ui/figure/scene_captions.h"

#include "ui/common/text.h"
#include "ui/figure/scene_painter.h"

#include <QApplication>
#include <QPainter>

namespace espalier::ui {
namespace {

QString span(const QString& text, const QColor& colour) {
  return "<span style='color:" + colour.name() + "'>" + text.toHtmlEscaped() + "</span>";
}

QString sampleOf(const Caption& caption) {
  if (caption.dot)
    return span(QString(QString("●■◆▲").at(static_cast<int>(caption.dot->form))),
                toColour(caption.dot->paint, theme().dark));
  return span(caption.arrow->dashed ? "⇢" : "→", toColour(caption.arrow->paint, theme().dark));
}

} // namespace

SceneCaptions::SceneCaptions(const QString& name) {
  setAccessibleName(name);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  text_.setDocumentMargin(1);
  followTheme(this, [this] { write(); });
}

void SceneCaptions::setCaptions(std::vector<Caption> captions) {
  captions_ = std::move(captions);
  write();
}

void SceneCaptions::write() {
  QStringList keys, notes, statements;
  for (const Caption& caption : captions_) {
    // The tree has the statements, so the key has only their names.
    if (!caption.code.empty())
      statements << qs(caption.text + ": " + caption.code).simplified();
    if (caption.dot || caption.arrow)
      keys << sampleOf(caption) + "&nbsp;" + span(qs(caption.text), theme().text);
    else
      notes << qs(caption.text).replace(" = ", "\u00A0=\u00A0");
  }
  keys << span(notes.join(' '), theme().muted);
  text_.setDefaultFont(scaled(QApplication::font(), 0.88));
  text_.setHtml(keys.join("&nbsp;&nbsp; "));
  setAccessibleDescription(text_.toPlainText());
  setToolTip(plainTip(statements.join('\n')));
  fit();
}

void SceneCaptions::fit() {
  text_.setTextWidth(width());
  setFixedHeight(captions_.empty() ? 0 : qCeil(text_.size().height()));
  update();
}

void SceneCaptions::resizeEvent(QResizeEvent*) {
  fit();
}

void SceneCaptions::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  text_.drawContents(&painter);
}

} // namespace espalier::ui
