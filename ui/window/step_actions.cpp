#include "ui/window/step_actions.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/step_examples.h"

#include <QApplication>
#include <QMenu>
#include <QShortcut>
#include <QToolBar>

namespace espalier::ui {
namespace {

/// The common steps declare a key. Any other gets two: N for nodes or else X, then a letter of its
/// verb.
std::vector<QKeySequence> shortcutsOf(const StepTable& table) {
  std::vector<QKeySequence> keys;
  QSet<QString> taken;
  for (const StepSignature* step : table) {
    QString key = qs(step->traits.key);
    for (const QChar letter : qs(step->verb).toUpper() + "1234567890QZJYKWBG") {
      const QString chord = (step->group == "Nodes" ? "N, " : "X, ") + QString(letter);
      if (key.isEmpty() && letter.isLetterOrNumber() && !taken.contains(chord))
        taken << (key = chord);
    }
    keys.emplace_back(key);
  }
  return keys;
}

Steps stepsOf(const StepOffer& offer) {
  return {qs(offer.fixed + ' ' + offer.editable).trimmed().toStdString()};
}

} // namespace

StepActions::StepActions(Desk& desk, QWidget* scope, Edit edit)
    : QObject(scope), desk_(desk), scope_(scope), edit_(std::move(edit)), job_(desk.lanes.verdicts),
      menu_(addMenu("&Step")) {
  const std::vector<QKeySequence> keys = shortcutsOf(catalog_);
  std::map<std::string, QMenu*> groups{{catalog_.front()->group, menu_}};
  for (size_t index = 0; index < catalog_.size(); ++index) {
    const StepSignature& step = *catalog_[index];
    QMenu*& group = groups[step.group];
    if (!group) {
      if (groups.size() == 2)
        menu_->addSeparator();
      menu_->addMenu(group = addMenu(qs(step.group)));
    }
    QAction* action = group->addAction(capitalised(qs(step.verb)).replace('-', ' '), keys[index],
                                       this, [this, index] { trigger(actions_[index]); });
    actions_ << action;
    // The action only shows its keys. A shortcut of its own is never disabled, and so can say why
    // a step does not apply.
    action->setShortcutContext(Qt::WidgetShortcut);
    new QShortcut(keys[index], scope, this, [this, index] { trigger(actions_[index]); });
  }
  connect(&desk.selection, &Selection::changed, this, &StepActions::askOffers);
  connect(&desk.document, &Document::stateChanged, this, [this] { job_.cancel(); });
}

QMenu* StepActions::addMenu(const QString& title) {
  auto* menu = new QMenu(title, scope_);
  menu->setToolTipsVisible(true);
  connect(menu, &QMenu::hovered, this, &StepActions::preview);
  connect(menu, &QMenu::aboutToHide, &desk_.preview, &Preview::clear);
  return menu;
}

void StepActions::addButton(QToolBar* toolbar, QAction* action) {
  toolbar->addAction(action);
  QWidget* button = toolbar->widgetForAction(action);
  button->setAccessibleName(action->text());
  watchEvents(button, [this, action](QEvent* event) {
    if (event->type() == QEvent::Enter)
      preview(action);
    else if (event->type() == QEvent::Leave &&
             !qobject_cast<QLineEdit*>(QApplication::focusWidget()))
      desk_.preview.clear();
    return false;
  });
}

QMenu* StepActions::addSplits() {
  QMenu* menu = addMenu("Split");
  for (const auto& [verb, text] : {std::pair("distribute", "The body: a loop for each part"),
                                   {"cut", "The range: two loops in a row"},
                                   {"tile", "Into strips: a loop in a loop"},
                                   {"split", "The band: two of isl's nodes"}}) {
    const size_t step = std::ranges::find(catalog_, verb, &StepSignature::verb) - catalog_.begin();
    QAction* action = menu->addAction(text);
    splits_.push_back({step, action});
    connect(action, &QAction::triggered, this, [this, action] { trigger(action); });
  }
  split_ = new QAction("Split", this);
  connect(split_, &QAction::triggered, this, [this] { trigger(split_); });
  return menu;
}

void StepActions::addButtons(QToolBar* toolbar) {
  const auto addMenuButton = [&](QToolButton* button, QMenu* menu) {
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    toolbar->addWidget(button);
  };
  QMenu* splits = addSplits();
  QMenu* hoists = addMenu("Hoist");
  QMenu* automatic = addMenu("Automatic");
  for (size_t index = 0; index < catalog_.size(); ++index) {
    const StepSignature& step = *catalog_[index];
    if (step.traits.automatic || step.group == "Hoist")
      (step.traits.automatic ? automatic : hoists)->addAction(actions_[index]);
    if (!step.traits.onToolbar)
      continue;
    QAction* action = step.verb == "split" ? split_ : actions_[index];
    action->setIcon(icon(qs(step.verb)));
    addButton(toolbar, action);
    // A button of its own, so that the menu is in reach where the plain step does not apply.
    if (action == split_ || step.group == "Hoist") {
      QToolButton* more =
          action == split_ ? toolButton("Other splits", "Every way to split a loop", icon("more"))
                           : toolButton("Other hoists", "Every kind of hoisting", icon("more"));
      more->setObjectName("arrow");
      addMenuButton(more, action == split_ ? splits : hoists);
    }
  }
  QToolButton* all =
      toolButton("All steps", "Every step, as in the tree's context menu", icon("steps"));
  QToolButton* planned =
      toolButton("Automatic", "Steps that work out other steps", icon("automatic"));
  for (const auto& [button, menu] : {std::pair(all, menu_), std::pair(planned, automatic)}) {
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    addMenuButton(button, menu);
  }
}

std::optional<StepOffer> StepActions::offerOf(const QAction* action) const {
  if (offers_.empty())
    return std::nullopt;
  if (const qsizetype step = actions_.indexOf(action); step >= 0)
    return offers_.at(step);
  auto split = std::ranges::find_if(splits_, [&](const Split& one) {
    return action == split_ ? offers_.at(one.step).whyNot.empty() : action == one.action;
  });
  if (split == splits_.end() && action != split_)
    return std::nullopt;
  StepOffer offer = offers_.at((split == splits_.end() ? splits_.front() : *split).step);
  // Strips are tiles of one loop.
  if (offer.step->verb == "tile")
    offer.editable = offer.editable.substr(0, offer.editable.find(' '));
  return offer;
}

void StepActions::askOffers() {
  job_.ask(
      [steps = desk_.document.steps(), targets = desk_.selection.targets()](
          Engine& engine, const Cancel& cancel) { return engine.offers(steps, targets, cancel); },
      [this](const std::vector<StepOffer>& offers) { showOffers(fittedToLesson(offers)); },
      [this](const QString& problem) {
        std::vector<StepOffer> none;
        for (const StepSignature* step : catalog_)
          none.push_back({step, problem.toStdString()});
        showOffers(none);
      });
}

void StepActions::showOffers(std::vector<StepOffer> offers) {
  offers_ = std::move(offers);
  for (QAction* action : actions_)
    showOffer(action);
  for (const Split& split : splits_)
    showOffer(split.action);
  if (split_)
    showOffer(split_);
  if (QAction* deferred = std::exchange(deferred_, nullptr))
    trigger(deferred);
}

void StepActions::showOffer(QAction* action) {
  const StepOffer offer = offerOf(action).value();
  const bool applies = offer.whyNot.empty();
  const QString help = capitalised(qs(offer.step->help));
  const QString keys = action->shortcut().toString();
  const QString status =
      applies ? qs(stepsOf(offer).front()) + (keys.isEmpty() ? "" : "  (" + keys + ')')
              : "Does not apply: " + qs(offer.whyNot);
  action->setEnabled(applies);
  action->setToolTip(stepTip(*offer.step, status));
  action->setStatusTip(applies ? help : status);
}

void StepActions::trigger(QAction* action) {
  if (job_.pending() || desk_.snapshots.treePending() || offers_.empty()) {
    deferred_ = action;
    return;
  }
  if (!desk_.document.region()) // The bar says why, and has the ways on.
    return;
  const StepOffer offer = offerOf(action).value();
  desk_.preview.clear();
  if (!offer.whyNot.empty())
    desk_.notices.show({Tone::Caution,
                        qs(offer.step->verb) + " does not apply here",
                        qs(offer.whyNot),
                        {{"Dismiss", [this] { desk_.stepper.describeState(); }}}});
  else if (offer.editable.empty())
    desk_.stepper.take(stepsOf(offer));
  else
    edit_(offer);
}

void StepActions::preview(QAction* action) {
  const std::optional<StepOffer> offer = offerOf(action);
  desk_.preview.show(offer && action->isEnabled() ? stepsOf(*offer) : Steps());
}

} // namespace espalier::ui
