#include "ui/start/start_page.h"

#include "ui/common/badge.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QApplication>
#include <QGridLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QPushButton>

namespace espalier::ui {
namespace {

/// A button with a title over its summary: framed on a shelf, or flat in a list of paths.
class Card : public QAbstractButton {
public:
  Card(const StartPage::Entry& entry, bool framed) : entry_(entry), framed_(framed) {
    setText(plainCaption(entry.title));
    setAccessibleName(entry.title);
    setAccessibleDescription(entry.summary);
    setToolTip(plainTip(entry.summary));
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(this, &QAbstractButton::clicked, this, entry.open);
  }

  QSize sizeHint() const override {
    return {200, framed_ ? fontMetrics().height() * 15 / 4 + 16 : fontMetrics().height() * 2 + 10};
  }

protected:
  void showEvent(QShowEvent*) override {
    if (!entry_.progress)
      return;
    std::tie(done_, tasks_) = entry_.progress();
    const QString description =
        entry_.summary + (finished()  ? QString(" Done.")
                          : done_ > 0 ? QString(" %1 of %2 tasks done.").arg(done_).arg(tasks_)
                                      : QString());
    setAccessibleDescription(description);
    setToolTip(plainTip(description));
  }

  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
      click();
    else
      QAbstractButton::keyPressEvent(event);
  }

  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool lit = underMouse() || hasFocus();
    painter.setPen(lit ? theme().accent : framed_ ? theme().border : Qt::transparent);
    painter.setBrush(lit ? tint(theme().accent, 0.06) : Qt::transparent);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    const QRect inside = framed_ ? rect().adjusted(10, 7, -8, -5) : rect().adjusted(8, 5, -8, 0);
    const int line = fontMetrics().height();
    const qreal right = entry_.tag.isEmpty()
                            ? inside.right()
                            : drawBadge(painter,
                                        {finished() ? "✓ " + entry_.tag : entry_.tag,
                                         {},
                                         finished() ? theme().good : theme().muted},
                                        inside.right(), inside.top() + line / 2.0);
    if (done_ > 0)
      painter.fillRect(inside.left(), height() - 5, inside.width() * done_ / tasks_, 2,
                       theme().good);
    painter.setFont(scaled(font(), 1, framed_));
    painter.setPen(theme().text);
    painter.drawText(
        inside, 0,
        painter.fontMetrics().elidedText(entry_.title, Qt::ElideRight, right - inside.left()));
    painter.setFont(scaled(font(), 0.9));
    painter.setPen(theme().muted);
    painter.drawText(
        inside.adjusted(0, line + (framed_ ? 2 : 0), 0, 0), framed_ ? Qt::TextWordWrap : 0,
        painter.fontMetrics().elidedText(entry_.summary, framed_ ? Qt::ElideRight : Qt::ElideLeft,
                                         inside.width() * (framed_ ? 2.6 : 1)));
  }

private:
  bool finished() const { return done_ > 0 && done_ == tasks_; }

  StartPage::Entry entry_;
  bool framed_;
  int done_ = 0;
  int tasks_ = 0;
};

} // namespace

StartPage::StartPage(const QList<QAction*>& beginnings)
    : shelves_(column({nullptr}, 20, 8)), recent_(column({})) {
  auto* logo = new QLabel;
  logo->setPixmap(QIcon(":/icons/espalier.svg").pixmap(QSize(48, 48), devicePixelRatio()));
  QBoxLayout* side = column({holding(row({logo, headingLabel("Espalier", 2.2), nullptr}, 0, 12)),
                             plainLabel("Reshape a loop nest step by step. Each step is checked "
                                        "against its dependences, and each speed-up is verified.",
                                        true)},
                            20, 8);
  side->addSpacing(6);
  for (QAction* action : beginnings) {
    auto* button = new QPushButton(action->icon(), ' ' + action->iconText());
    button->setProperty("role", "beginning");
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    side->addWidget(button);
  }
  side->addWidget(plainLabel("Or drop C, LLVM IR, isl text or a workspace here.", true));
  side->addSpacing(6);
  side->addLayout(recent_);
  side->addStretch(1);

  QWidget* sidebar = holding(side);
  sidebar->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
  followTheme(sidebar, [sidebar] {
    sidebar->setFixedWidth(QFontMetrics(QApplication::font()).height() * 19);
  });
  setLayout(row({sidebar, scrolling(holding(shelves_))}, 0, 0));
}

void StartPage::addShelf(const QString& heading, const QList<Entry>& entries) {
  constexpr int columns = 4;
  auto* grid = new QGridLayout;
  grid->setContentsMargins(0, 0, 0, 8);
  grid->setSpacing(8);
  for (int place = 0; place < entries.size(); ++place)
    grid->addWidget(new Card(entries[place], true), place / columns, place % columns);
  for (int place = 0; place < columns; ++place)
    grid->setColumnStretch(place, 1);
  shelves_->insertWidget(shelves_->count() - 1, headingLabel(heading, 1.2));
  shelves_->insertLayout(shelves_->count() - 1, grid);
}

void StartPage::setRecent(const QList<Entry>& entries) {
  clear(recent_);
  if (!entries.isEmpty())
    recent_->addWidget(headingLabel("Recent", 1.2));
  for (const Entry& entry : entries)
    recent_->addWidget(new Card(entry, false));
}

} // namespace espalier::ui
