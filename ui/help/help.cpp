#include "ui/help/help.h"

#include "ui/help/glossary.h"
#include "ui/help/help_window.h"

#include <QApplication>
#include <QMenu>
#include <QTextDocumentFragment>
#include <QToolButton>
#include <QToolTip>

namespace espalier::ui {
namespace {

/// The place that a step's tooltip names; empty for any other.
QString placeNamedBy(const QString& tip) {
  static const QRegularExpression named("<a name='([^']+)'>");
  return named.match(tip).captured(1);
}

/// The place that explains the tooltip in view: its step, or else its first term.
QString placeForTooltip() {
  const QString tip = QToolTip::isVisible() ? QToolTip::text() : QString();
  if (QString place = placeNamedBy(tip); !place.isEmpty())
    return place;
  const QList<TermUse> uses = termsIn(QTextDocumentFragment::fromHtml(tip).toPlainText());
  return uses.isEmpty() ? "README.md" : uses.front().term->place;
}

/// Watches the whole application, since buttons for steps come and go.
class StepTipMover : public QObject {
public:
  explicit StepTipMover(QWidget* panes) : QObject(panes), panes_(panes) {}

  bool eventFilter(QObject* target, QEvent* event) override {
    auto* button = event->type() == QEvent::ToolTip ? qobject_cast<QToolButton*>(target) : nullptr;
    if (!button || button->window() != panes_->window() ||
        placeNamedBy(button->toolTip()).isEmpty())
      return false;
    QToolTip::showText({QCursor::pos().x(), panes_->mapToGlobal(QPoint()).y()}, button->toolTip(),
                       button, button->rect());
    return true;
  }

private:
  QWidget* panes_;
};

} // namespace

void showManual(QWidget* from, const QString& place) {
  // A floating pane and a menu are windows too, but the manual belongs to the main one.
  while (from->parentWidget())
    from = from->parentWidget();
  auto* window = from->findChild<HelpWindow*>(QString(), Qt::FindDirectChildrenOnly);
  if (!window)
    window = new HelpWindow(from);
  window->setWindowState(window->windowState() & ~Qt::WindowMinimized);
  window->show();
  window->raise();
  window->activateWindow();
  window->open(place);
}

void showGlossary(QWidget* from, const QString& term) {
  const GlossaryTerm* found = findGlossaryTerm(term);
  showManual(from, found ? found->place : "glossary.md");
}

void addHelpActions(QMenu* menu) {
  menu->addAction("&Manual", Qt::Key_F1, menu, [menu] { showManual(menu, placeForTooltip()); });
  menu->addAction("&Glossary", {"Shift+F1"}, menu, [menu] { showGlossary(menu, {}); });
  menu->addAction("&Steps by Example", menu, [menu] { showManual(menu, "steps.md"); });
  menu->addAction("&Keys", menu, [menu] { showManual(menu, "keys.md"); });
  menu->addSeparator();
}

void showStepTipsOver(QWidget* panes) {
  qApp->installEventFilter(new StepTipMover(panes));
}

} // namespace espalier::ui
