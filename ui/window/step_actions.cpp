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
                                       this, [this, index] { trigger(index); });
    actions_ << action;
    // The action only shows its keys. A shortcut of its own is never disabled, and so can say why
    // a step does not apply.
    action->setShortcutContext(Qt::WidgetShortcut);
    new QShortcut(keys[index], scope, this, [this, index] { trigger(index); });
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

void StepActions::addButtons(QToolBar* toolbar) {
  for (size_t index = 0; index < catalog_.size(); ++index) {
    if (!catalog_[index]->traits.onToolbar)
      continue;
    QAction* action = actions_[index];
    action->setIcon(icon(qs(catalog_[index]->verb)));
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
  // A button of its own, so that the other hoists are in reach where plain hoisting does not apply.
  QMenu* hoists = addMenu("Hoist");
  QMenu* automatic = addMenu("Automatic");
  for (size_t index = 0; index < catalog_.size(); ++index)
    if (catalog_[index]->traits.automatic)
      automatic->addAction(actions_[index]);
    else if (catalog_[index]->group == "Hoist")
      hoists->addAction(actions_[index]);
  QToolButton* moreHoists = toolButton("Other hoists", "Every kind of hoisting", icon("more"));
  moreHoists->setObjectName("arrow");
  QToolButton* all =
      toolButton("All steps", "Every step, as in the tree's context menu", icon("steps"));
  QToolButton* planned =
      toolButton("Automatic", "Steps that work out other steps", icon("automatic"));
  for (QToolButton* button : {all, planned})
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  for (const auto& [button, menu] :
       {std::pair(moreHoists, hoists), std::pair(all, menu_), std::pair(planned, automatic)}) {
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    toolbar->addWidget(button);
  }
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
  for (size_t index = 0; index < offers_.size(); ++index) {
    const StepOffer& offer = offers_[index];
    QAction* action = actions_.at(index);
    const bool applies = offer.whyNot.empty();
    const QString help = capitalised(qs(offer.step->help));
    const QString status =
        applies ? qs(stepsOf(offer).front()) + "  (" + action->shortcut().toString() + ')'
                : "Does not apply: " + qs(offer.whyNot);
    action->setEnabled(applies);
    action->setToolTip(stepTip(*offer.step, status));
    action->setStatusTip(applies ? help : status);
  }
  if (const std::optional<size_t> deferred = std::exchange(deferred_, std::nullopt))
    trigger(*deferred);
}

void StepActions::trigger(size_t step) {
  if (job_.pending() || desk_.snapshots.treePending() || offers_.empty()) {
    deferred_ = step;
    return;
  }
  const StepOffer offer = offers_.at(step);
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
  const size_t step = actions_.indexOf(action);
  desk_.preview.show(step < offers_.size() && action->isEnabled() ? stepsOf(offers_[step])
                                                                  : Steps());
}

} // namespace espalier::ui
