#include "ui/common/pane.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/help/help.h"

#include <QTabBar>
#include <QTimer>

namespace espalier::ui {

Pane::Pane(const QString& name, const QString& title)
    : QDockWidget(title), tabs_(new QTabBar), tools_(row({}, 0, 2)) {
  setObjectName(name);
  setAccessibleName(title);
  tabs_->setAccessibleName("Panes beside " + title);
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setElideMode(Qt::ElideRight);
  tabs_->setFocusPolicy(Qt::TabFocus);
  tabs_->addTab(title);

  QToolButton* closer = toolButton("Close " + title, "Close; the View menu brings it back",
                                   icon("close", &Theme::faint));
  connect(closer, &QToolButton::clicked, this, &QWidget::close);
  QToolButton* enlarger =
      toolButton("Enlarge " + title, "Give this pane the whole window, or give it back",
                 icon("fit", &Theme::faint));
  connect(enlarger, &QToolButton::clicked, this, [this] { enlarge_(); });
  QBoxLayout* layout = row({tabs_, nullptr, holding(tools_), enlarger, closer}, 0, 0);
  layout->setContentsMargins(2, 0, 2, 1);
  QWidget* bar = holding(layout);
  bar->setObjectName("paneTitle");
  bar->setToolTip("Drag to move the pane");
  setTitleBarWidget(bar);

  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    Pane* chosen = group_.value(index, this);
    chosen->bringForward();
    if (tabs_->hasFocus())
      chosen->tabs_->setFocus();
    setGroup(group_);
  });
  connect(this, &QDockWidget::visibilityChanged, this, [this](bool visible) {
    inView_ = visible;
    // While a layout is being made, a pane may be in view for a moment only.
    QTimer::singleShot(0, this, &Pane::refreshIfNeeded);
  });
}

void Pane::bringForward() {
  show();
  raise();
}

void Pane::enter() {
  bringForward();
  for (QWidget* child : widget()->findChildren<QWidget*>())
    if (child->isVisible() && (child->focusPolicy() & Qt::TabFocus))
      return child->setFocus();
}

void Pane::setGroup(const QList<Pane*>& group) {
  const QSignalBlocker blocker(tabs_);
  if (group != group_) {
    group_ = group;
    while (tabs_->count() > 0)
      tabs_->removeTab(0);
    for (const Pane* pane : group_)
      tabs_->addTab(pane->windowTitle());
    tabs_->updateGeometry(); // A hidden tab bar does not ask for this itself.
  }
  tabs_->setCurrentIndex(group_.indexOf(this));
}

void Pane::setBody(QLayout* layout) {
  QWidget* body = holding(layout);
  body->setObjectName("paneBody");
  body->setMinimumSize(160, 70);
  linkTermsWithin(body);
  if (const auto* rows = body->findChild<QTreeView*>())
    addTool(termsButton(rows));
  setWidget(body);
}

void Pane::addTool(QWidget* tool) {
  tools_->addWidget(tool);
}

void Pane::invalidate() {
  stale_ = true;
  refreshIfNeeded();
}

void Pane::refreshIfNeeded() {
  if (inView_ && std::exchange(stale_, false))
    refresh();
}

} // namespace espalier::ui
