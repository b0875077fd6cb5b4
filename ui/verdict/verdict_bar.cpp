#include "ui/verdict/verdict_bar.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/help.h"

#include <QApplication>
#include <QPainter>
#include <QPushButton>

namespace espalier::ui {
namespace {

QString shortened(const QString& text) {
  constexpr int mostLines = 6;
  const QStringList lines = text.left(900).split('\n');
  const QString start = lines.mid(0, mostLines).join('\n');
  return start == text ? text : start + " …";
}

} // namespace

VerdictBar::VerdictBar(Desk& desk)
    : desk_(desk), icon_(new QLabel), title_(headingLabel({}, 1.08)), detail_(plainLabel()),
      aside_(plainLabel({}, true)), choices_(row({})) {
  setAccessibleName("Verdict");
  title_->setObjectName("verdictTitle");
  detail_->setObjectName("verdictDetail");
  detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  linkTerms(title_);
  linkTerms(detail_);
  aside_->setWordWrap(false);
  title_->setMinimumWidth(60);
  aside_->setMinimumWidth(1);

  // Choices share the title's line, so that the panes below do not move when they appear.
  QWidget* headline = holding(row({title_, nullptr, aside_, holding(choices_)}, 0, 10));
  QBoxLayout* layout = row({icon_, holding(column({headline, detail_}))}, 0, 10);
  layout->setContentsMargins(13, 4, 8, 6);
  layout->setAlignment(icon_, Qt::AlignVCenter);
  layout->setStretch(1, 1);
  setLayout(layout);

  connect(&desk.notices, &Notices::changed, this, &VerdictBar::showNotice);
  followTheme(this, [this, headline] {
    headline->setMinimumHeight(QFontMetrics(QApplication::font()).height() + 10);
    showNotice();
  });
}

void VerdictBar::showNotice() {
  const Notice& notice = desk_.notices.shown();
  const int side = QFontMetrics(QApplication::font()).height() * 7 / 4;
  icon_->setPixmap(iconOf(notice.tone).pixmap(QSize(side, side), devicePixelRatio()));
  title_->setText(notice.title);
  setTextColour(title_, notice.tone == Tone::Neutral ? theme().text : colourOf(notice.tone));
  detail_->setText(shortened(notice.detail));
  detail_->setToolTip(detail_->text() == notice.detail ? QString() : plainTip(notice.detail));
  aside_->setText(notice.aside);
  setAccessibleDescription(notice.title + ". " + notice.detail);

  clear(choices_);
  int number = 0;
  for (const Choice& choice : notice.choices)
    addChoice(choice, choice.steps.empty() ? 0 : ++number);
  setHidden(notice.title.isEmpty());
  update();
}

void VerdictBar::addChoice(const Choice& choice, int number) {
  auto* button = new QPushButton(plainCaption(choice.text));
  button->setAccessibleName(choice.text);
  button->setMinimumWidth(50);
  connect(button, &QPushButton::clicked, this, [act = choice.act] { act(); });
  if (number > 0) {
    button->setProperty("role", "repair");
    button->setShortcut(QKeySequence("Alt+" + QString::number(number)));
    button->setToolTip(plainTip(choice.text + "\nA checked repair. Click, or press Alt+" +
                                QString::number(number) + ", to take these steps."));
    watchEvents(button, [this, steps = choice.steps](QEvent* event) {
      if (event->type() == QEvent::Enter)
        desk_.preview.show(steps, false);
      else if (event->type() == QEvent::Leave)
        desk_.preview.clear();
      return false;
    });
  }
  choices_->addWidget(button);
}

void VerdictBar::paintEvent(QPaintEvent*) {
  const Tone tone = desk_.notices.shown().tone;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(tone == Tone::Neutral ? theme().base : tint(colourOf(tone), 0.1));
  painter.setPen(desk_.notices.previewing() ? QPen(colourOf(tone), 1, Qt::DashLine)
                                            : QPen(tint(colourOf(tone), 0.3)));
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

} // namespace espalier::ui
