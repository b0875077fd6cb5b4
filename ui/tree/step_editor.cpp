#include "ui/tree/step_editor.h"

#include "core/engine/node_fields.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QKeyEvent>
#include <QPushButton>

namespace espalier::ui {

StepEditor::StepEditor(Desk& desk, QWidget* parent)
    : QFrame(parent), desk_(desk), fixed_(plainLabel()), numbers_(lineEdit("Step arguments", {})),
      hint_(plainLabel({}, true)) {
  setObjectName("stepEditor");
  auto* apply = new QPushButton("Apply");
  apply->setProperty("role", "primary");
  apply->setFocusPolicy(Qt::NoFocus);
  fixed_->setWordWrap(false);
  followTheme(this, [this] {
    fixed_->setFont(scaled(codeFont(), 1, true));
    numbers_->setFont(codeFont());
  });
  setLayout(column({holding(row({fixed_, numbers_, apply})), hint_}, 8, 4));
  hide();

  connect(apply, &QPushButton::clicked, this, [this] { handleKey(Qt::Key_Return); });
  connect(numbers_, &QLineEdit::textChanged, this, [this] { read(); });
  connect(&desk.document, &Document::stateChanged, this, &StepEditor::dismiss);
  connect(&desk.selection, &Selection::changed, this, &StepEditor::dismiss);
  watchEvents(numbers_, [this](QEvent* event) {
    if (event->type() == QEvent::FocusOut &&
        static_cast<QFocusEvent*>(event)->reason() == Qt::MouseFocusReason && !underMouse())
      dismiss();
    return event->type() == QEvent::KeyPress && handleKey(static_cast<QKeyEvent*>(event)->key());
  });
}

void StepEditor::edit(const StepOffer& offer, const QRect& anchor) {
  sizes_ = std::ranges::count(offer.step->arguments, NumberRole::TileSize, &ArgumentSpec::role) > 0;
  const bool numbered = qs(offer.editable).contains(QRegularExpression(R"(\b\d)"));
  usage_ =
      qs(offer.step->usage()) + "  ·  " + (numbered ? "↑ ↓ change a number, " : "") + "Esc cancels";
  stepsFor_ = [fixed = offer.fixed](const std::string& text) {
    return Steps{qs(fixed + ' ' + text).trimmed().toStdString()};
  };
  open(qs(offer.fixed), qs(offer.editable), anchor, 62);
}

void StepEditor::edit(const TreeRow& node, const NodeField& field, const QRect& anchor) {
  sizes_ = false;
  usage_ = field.key == "options"
               ? "unroll[0], separate[0], atomic[0] or isolate, with semicolons between them"
               : "Enter takes the steps that make this change, and Esc cancels";
  stepsFor_ = [node, field](const std::string& text) { return stepsToSet(node, field, text); };
  open(qs(field.key) + ':', qs(field.value), {anchor.left(), anchor.top() - 11, anchor.width(), 1},
       200);
}

void StepEditor::open(const QString& fixed, const QString& text, const QRect& anchor, int letters) {
  fixed_->setText(fixed);
  numbers_->setText(text);
  numbers_->selectAll();
  read();

  const QRect room = parentWidget()->rect().adjusted(6, 2, -12, -2);
  const int wide = std::min(room.width(), letters * fontMetrics().averageCharWidth());
  const int high = heightForWidth(wide);
  setGeometry(std::clamp(anchor.left(), room.left(), room.right() + 1 - wide),
              std::max(0, anchor.bottom() + high < room.bottom() ? anchor.bottom() + 2
                                                                 : anchor.top() - high - 2),
              wide, high);
  show();
  raise();
  numbers_->setFocus();
}

std::optional<Steps> StepEditor::read() {
  std::optional<Steps> steps;
  try {
    steps = stepsFor_(numbers_->text().toStdString());
    hint_->setText(usage_);
  } catch (const NotApplicable& fault) {
    hint_->setText(capitalised(fault.what()) + '.');
  }
  setTextColour(hint_, steps ? theme().muted : theme().bad);
  resize(width(), heightForWidth(width()));
  desk_.preview.show(steps.value_or(Steps()));
  return steps;
}

bool StepEditor::handleKey(int key) {
  if (key == Qt::Key_Up || key == Qt::Key_Down) {
    nudge(key == Qt::Key_Up ? 1 : -1);
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    if (const std::optional<Steps> steps = read()) {
      dismiss();
      desk_.stepper.take(*steps);
    }
  } else if (key == Qt::Key_Escape) {
    dismiss();
  } else {
    return false;
  }
  return true;
}

/// Changes the number at the cursor, or all that are selected. Sizes double and halve.
void StepEditor::nudge(int direction) {
  const bool all = numbers_->selectedText() == numbers_->text();
  const int cursor = numbers_->cursorPosition();
  QStringList words = numbers_->text().split(' ');
  int start = 0;
  for (QString& word : words) {
    const bool atCursor = start <= cursor && cursor <= start + word.size();
    start += word.size() + 1;
    bool isNumber = false;
    const long value = word.toInt(&isNumber);
    if (isNumber && (all || atCursor))
      word.setNum(!sizes_         ? value + direction
                  : direction > 0 ? value * 2
                                  : std::max(1L, value / 2));
  }
  numbers_->setText(words.join(' '));
  if (all)
    numbers_->selectAll();
  else
    numbers_->setCursorPosition(cursor);
}

void StepEditor::dismiss() {
  if (isHidden())
    return;
  if (numbers_->hasFocus())
    parentWidget()->setFocus();
  hide();
  desk_.preview.clear();
}

} // namespace espalier::ui
