#include "ui/suggestions/suggestions_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QPushButton>

namespace espalier::ui {
namespace {

/// A button that is as large as the wrapping labels in it.
class SuggestionCard : public QPushButton {
public:
  QSize sizeHint() const override { return layout()->sizeHint(); }
  QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

} // namespace

SuggestionsPane::SuggestionsPane(Desk& desk)
    : Pane("suggestions", "Suggestions"), desk_(desk), job_(desk.lanes.searches),
      cards_(column({}, 0, 5)) {
  QWidget* page = scrolling(holding(column({holding(cards_), nullptr}, 7)));
  page->setFocusPolicy(Qt::NoFocus);
  note_ = new EmptyNote(page);
  note_->setObjectName("noSuggestions");
  setBody(column({page}));
  connect(&desk.selection, &Selection::changed, this, &SuggestionsPane::invalidate);
  // The selection follows when the new tree is there. Until then it may name no loop.
  connect(&desk.document, &Document::stateChanged, this, [this] {
    job_.cancel();
    clear(cards_);
  });
  followTheme(this, [this] { invalidate(); });
}

void SuggestionsPane::refresh() {
  job_.cancel();
  clear(cards_);
  if (!desk_.document.workspace().offersRepairs())
    return note_->say("This lesson offers no suggestions.");
  const std::vector<TreeRow>& rows = desk_.selection.rows();
  if (rows.empty() || rows.front().kind != TreeRow::Kind::Loop)
    return note_->say("Select a loop to see what could make it faster.");
  const std::string loop = rows.front().target;
  note_->say("Looking at " + qs(loop) + "…");
  job_.ask(
      [steps = desk_.document.steps(), loop,
       settings = desk_.document.settings()](Engine& engine, const Cancel& cancel) {
        return engine.suggestions(steps, loop, targetFor(settings), cancel);
      },
      [this, loop](const std::vector<Suggestion>& suggestions) {
        note_->say(suggestions.empty() ? "There is nothing to suggest for " + qs(loop) +
                                             ". Select another loop, or try the Tune pane."
                                       : "");
        for (int rank = 0; const Suggestion& suggestion : suggestions)
          addCard(suggestion, ++rank);
      },
      [this](const QString& problem) { note_->say(capitalised(problem)); });
}

void SuggestionsPane::addCard(const Suggestion& suggestion, int rank) {
  const QString reason = qs(suggestion.reason);
  QLabel* steps = plainLabel(briefSteps(suggestion.steps));
  steps->setFont(scaled(codeFont(), 1, true));
  setTextColour(steps, theme().accent);
  QBoxLayout* layout = column({steps, plainLabel(reason)}, 0, 1);
  layout->setContentsMargins(9, 5, 9, 6);
  auto* card = new SuggestionCard;
  card->setLayout(layout);
  card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  card->setObjectName(QString("suggestion %1").arg(rank));
  card->setAccessibleName(joined(suggestion.steps, "; "));
  card->setAccessibleDescription(reason);
  card->setToolTip("Every step of it is legal. Click to take them.");
  connect(card, &QPushButton::clicked, this,
          [this, steps = suggestion.steps] { desk_.stepper.take(steps); });
  watchEvents(card, [this, steps = suggestion.steps](QEvent* event) {
    if (event->type() == QEvent::Enter || event->type() == QEvent::FocusIn)
      desk_.preview.show(steps);
    else if ((event->type() == QEvent::Leave || event->type() == QEvent::FocusOut) &&
             desk_.preview.steps() == steps)
      desk_.preview.clear();
    return false;
  });
  cards_->addWidget(card);
}

} // namespace espalier::ui
