#include "ui/palette/step_palette.h"

#include "core/search/step_table.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/step_examples.h"

#include <QKeyEvent>
#include <QToolTip>

namespace espalier::ui {
namespace {

bool canName(ArgumentKind argument, TreeRow::Kind row) {
  switch (argument) {
  case ArgumentKind::Loop:
    return row == TreeRow::Kind::Loop;
  case ArgumentKind::Statement:
  case ArgumentKind::Group:
    return row == TreeRow::Kind::Statement;
  case ArgumentKind::LoopOrStatement:
    return row != TreeRow::Kind::Node;
  case ArgumentKind::StatementOrPath:
    return row != TreeRow::Kind::Loop;
  default:
    return argument == ArgumentKind::Node;
  }
}

} // namespace

StepPalette::StepPalette(Desk& desk, QWidget* window, QWidget* home)
    : desk_(desk), home_(home), list_(outline("Completions")) {
  setAccessibleName("Step palette");
  setPlaceholderText("Type a step, such as tile i 32 32  (Ctrl+K)");
  addAction(icon("search", &Theme::muted), LeadingPosition);
  list_->setParent(window);
  list_->setObjectName("completions");
  list_->setColumnCount(2);
  list_->setRootIsDecorated(false);
  list_->setFocusPolicy(Qt::NoFocus);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->hide();
  connect(list_, &QTreeWidget::itemClicked, this, &StepPalette::complete);
  connect(this, &QLineEdit::textEdited, this, [this] {
    suggest();
    previewText();
  });
}

bool StepPalette::event(QEvent* event) {
  if (event->type() == QEvent::KeyPress && handleKey(static_cast<QKeyEvent*>(event)->key()))
    return true;
  if (event->type() == QEvent::FocusIn) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    if (reason == Qt::MouseFocusReason || reason == Qt::ShortcutFocusReason)
      suggest();
  } else if (event->type() == QEvent::FocusOut) {
    list_->hide();
    desk_.preview.clear();
  }
  return QLineEdit::event(event);
}

bool StepPalette::handleKey(int key) {
  const int count = list_->isHidden() ? 0 : list_->topLevelItemCount();
  const int chosen = count > 0 ? list_->indexOfTopLevelItem(list_->currentItem()) : -1;
  const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
  if ((key == Qt::Key_Down || key == Qt::Key_Up) && count > 0) {
    const int next = key == Qt::Key_Down ? chosen + 1 : std::max(chosen, 0) + count - 1;
    list_->setCurrentItem(list_->topLevelItem(next % count));
    showExample();
  } else if ((key == Qt::Key_Tab && count > 0) || (enter && chosen >= 0)) {
    complete();
  } else if (enter) {
    const Steps steps = parseSteps(text());
    leave();
    desk_.stepper.take(steps);
  } else if (key == Qt::Key_Escape) {
    leave();
  } else {
    return false;
  }
  return true;
}

QStringList StepPalette::words() const {
  const QString step = text().left(cursorPosition()).section(';', -1);
  QStringList words = step.split(' ', Qt::SkipEmptyParts);
  if (step.isEmpty() || step.endsWith(' '))
    words << QString();
  return words;
}

void StepPalette::suggest() {
  const QStringList typed = words();
  list_->clear();
  QToolTip::hideText();
  const auto offer = [&](const std::string& word, const std::string& after,
                         const std::string& help) {
    if (!qs(word).startsWith(typed.back()) && !qs(word).contains(':' + typed.back()))
      return;
    QTreeWidgetItem* item =
        addRow(list_->invisibleRootItem(), {qs(word + after), qs(help).simplified()});
    item->setData(0, Qt::UserRole, qs(word));
    item->setFont(0, codeFont());
    item->setForeground(1, theme().muted);
    if (const StepSignature* verb = typed.size() == 1 ? signatureOf(word) : nullptr)
      for (const int cell : {0, 1})
        item->setToolTip(cell, stepTip(*verb));
  };
  const StepSignature* step = signatureOf(typed.front().toStdString());
  if (typed.size() == 1) {
    for (const StepSignature* known : stepTable())
      offer(known->verb, ' ' + known->placeholders(), known->help);
  } else if (const ArgumentSpec* wanted = step ? step->argumentAt(typed.size() - 2) : nullptr) {
    for (const std::string& choice : wanted->choices)
      offer(choice, {}, {});
    findRow(desk_.snapshots.tree()->loops, [&](const TreeRow& row) {
      if (canName(wanted->kind, row.kind))
        offer(row.target, {}, row.text);
      return false;
    });
  }

  const int count = list_->topLevelItemCount();
  list_->setVisible(count > 0);
  if (count == 0)
    return;
  fitColumns(list_, true);
  const QWidget* window = list_->parentWidget();
  const int wide =
      std::min(window->width(), std::max(width(), 100 * fontMetrics().averageCharWidth()));
  const QPoint corner = mapTo(window, rect().bottomLeft());
  list_->setGeometry(std::min(corner.x(), window->width() - wide - 6), corner.y() + 3, wide,
                     std::min(count, 10) * list_->sizeHintForRow(0) + 2 * list_->frameWidth());
  list_->raise();
}

void StepPalette::showExample() {
  const QTreeWidgetItem* item = list_->currentItem();
  if (words().size() == 1)
    QToolTip::showText(list_->mapToGlobal(list_->rect().bottomLeft()), item->toolTip(0), list_);
}

void StepPalette::previewText() {
  // Most verbs alone are not yet a step, and the refusal would only be noise.
  const Steps steps = parseSteps(text());
  const StepSignature* last = steps.empty() ? nullptr : signatureOf(steps.back());
  const bool whole =
      last ? steps.back() != last->verb || last->traits.automatic : words().size() > 1;
  desk_.preview.show(whole ? steps : Steps());
}

void StepPalette::complete() {
  const QTreeWidgetItem* item =
      list_->currentItem() ? list_->currentItem() : list_->topLevelItem(0);
  const QString word = item->data(0, Qt::UserRole).toString();
  const int length = words().back().size();
  setSelection(cursorPosition() - length, length);
  insert(word + ' ');
}

void StepPalette::leave() {
  clear();
  list_->hide();
  QToolTip::hideText();
  desk_.preview.clear();
  home_->setFocus();
}

} // namespace espalier::ui
