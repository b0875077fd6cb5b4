#include "ui/help/help.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/glossary.h"
#include "ui/help/manual.h"

#include <QAbstractButton>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTimer>
#include <QToolTip>

namespace espalier::ui {
namespace {

/// Changes nothing the second time, so it can follow each change of the document.
void markTerms(QTextDocument& document) {
  QSet<QString> linked;
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() > 0 ||
        block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage))
      continue;
    for (const TermUse& use : termsIn(block.text())) {
      QTextCursor cursor(block);
      cursor.setPosition(block.position() + use.start);
      cursor.setPosition(cursor.position() + use.length, QTextCursor::KeepAnchor);
      const QTextCharFormat present = cursor.charFormat();
      if (present.isAnchor())
        linked << present.anchorHref();
      if (present.isAnchor() || present.fontFixedPitch() || linked.contains(use.term->place))
        continue;
      linked << use.term->place;
      QTextCharFormat link;
      link.setAnchor(true);
      link.setAnchorHref(use.term->place);
      link.setUnderlineStyle(QTextCharFormat::DotLine);
      link.setToolTip(plainTip(use.term->definition));
      cursor.mergeCharFormat(link);
    }
  }
}

QString tipOfLink(const QTextDocument& document, const QString& place) {
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
    for (const QTextLayout::FormatRange& range : block.textFormats())
      if (range.format.anchorHref() == place)
        return range.format.toolTip();
  return {};
}

} // namespace

// A label whose text can be selected keeps it in a document, which is a child of the label. It is
// filled only when the label is measured or painted.
void linkTerms(QLabel* label) {
  const Qt::FocusPolicy focus = label->focusPolicy();
  label->setTextInteractionFlags(label->textInteractionFlags() | Qt::TextSelectableByMouse |
                                 Qt::LinksAccessibleByMouse);
  label->setFocusPolicy(focus);
  label->setMouseTracking(true);
  watchEvents(label, [label, measured = QString()](QEvent* event) mutable {
    if (event->type() == QEvent::Paint) {
      // Measuring asks for another painting, so doing it every time would never end.
      if (std::exchange(measured, label->text()) != label->text())
        label->heightForWidth(label->width());
      if (auto* document = label->findChild<QTextDocument*>())
        markTerms(*document);
    }
    return false;
  });
  QObject::connect(label, &QLabel::linkActivated, label,
                   [label](const QString& place) { showManual(label, place); });
  QObject::connect(label, &QLabel::linkHovered, label, [label](const QString& place) {
    if (const auto* document = label->findChild<QTextDocument*>())
      QToolTip::showText(QCursor::pos(), tipOfLink(*document, place), label);
  });
}

void linkTerms(QTextBrowser* browser) {
  browser->setOpenLinks(false);
  // Later, since a text arrives in many pieces.
  auto* pause = new QTimer(browser);
  pause->setSingleShot(true);
  pause->callOnTimeout(browser, [browser] { markTerms(*browser->document()); });
  pause->start();
  QObject::connect(browser, &QTextEdit::textChanged, pause, qOverload<>(&QTimer::start));
  QObject::connect(browser, &QTextBrowser::anchorClicked, browser, [browser](const QUrl& link) {
    if (link.isRelative() && findManualPage(manualPages(), link.path()))
      showManual(browser, link.toString());
  });
}

void linkTermsWithin(QWidget* body) {
  for (QTextBrowser* browser : body->findChildren<QTextBrowser*>())
    linkTerms(browser);
  // A label on a button, or one that lies over a view, must let the clicks through.
  for (QLabel* label : body->findChildren<QLabel*>())
    if (label->wordWrap() && label->textFormat() == Qt::PlainText &&
        !label->testAttribute(Qt::WA_TransparentForMouseEvents) &&
        !qobject_cast<QAbstractButton*>(label->parent()))
      linkTerms(label);
}

} // namespace espalier::ui
