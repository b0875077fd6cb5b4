#include "ui/lesson/answer_box.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QPushButton>
#include <QRadioButton>
#include <QStyle>

namespace espalier::ui {
namespace {

/// A radio button whose text wraps.
class ChoiceCard : public QRadioButton {
public:
  explicit ChoiceCard(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setAttribute(Qt::WA_TransparentForMouseEvents);
    QBoxLayout* inside = column({label});
    inside->setContentsMargins(style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) + 9, 3, 0,
                               3);
    setLayout(inside);
    setAccessibleName(text);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  }
  QSize sizeHint() const override { return layout()->sizeHint(); }
  QSize minimumSizeHint() const override { return layout()->minimumSize(); }

protected:
  bool hitButton(const QPoint& point) const override { return rect().contains(point); }
};

} // namespace

AnswerBox::AnswerBox(Answered answered) : answered_(std::move(answered)), rows_(column({}, 2, 3)) {
  setLayout(rows_);
  hide();
}

void AnswerBox::ask(const LessonTask* task, const std::string& given) {
  clear(rows_);
  const bool asks = task && !task->question.empty();
  if (asks && task->choices.empty())
    addField(given);
  else if (asks)
    addChoices(task->choices, given);
  setVisible(asks);
}

void AnswerBox::addChoices(const std::vector<std::string>& choices, const std::string& given) {
  QBoxLayout* cards = column({}, 0, 3);
  for (const std::string& choice : choices) {
    auto* card = new ChoiceCard(qs(choice));
    card->setChecked(choice == given);
    connect(card, &QAbstractButton::clicked, this, [this, choice] { answered_(choice, true); });
    cards->addWidget(card);
  }
  rows_->addWidget(holding(cards));
}

void AnswerBox::addField(const std::string& given) {
  QLineEdit* field = lineEdit("Your answer", "Your answer");
  field->setText(qs(given));
  auto* submit = new QPushButton("Answer");
  submit->setAccessibleName("Answer");
  const auto finish = [this, field] { answered_(field->text().toStdString(), true); };
  connect(field, &QLineEdit::textEdited, this,
          [this](const QString& text) { answered_(text.toStdString(), false); });
  connect(field, &QLineEdit::returnPressed, this, finish);
  connect(submit, &QPushButton::clicked, this, finish);
  rows_->addWidget(holding(row({field, submit})));
}

} // namespace espalier::ui
