#include "ui/window/step_actions.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QApplication>
#include <QMenu>
#include <QShortcut>
#include <QToolBar>

namespace espalier::ui {
namespace {

/// The common steps have a key. Any other has two: N for nodes or else X, then a letter of its verb.
std::map<std::string, QKeySequence> shortcutsOf(const std::vector<StepInfo>& catalog) {
  std::map<std::string, QKeySequence> keys = {
      {"tile", {"T"}},        {"split", {"S"}},    {"merge", {"M"}},
      {"distribute", {"D"}},  {"cut", {"C"}},      {"fuse", {"F"}},
      {"hoist", {"H"}},       {"sink", {"Shift+H"}}, {"interchange", {"I"}},
      {"swap", {"W"}},        {"skew", {"K"}},     {"shift", {"Shift+S"}},
      {"reverse", {"R"}},     {"parallel", {"P"}}, {"vectorize", {"V"}},
      {"unroll", {"U"}},      {"assume", {"A"}},   {"wavefront", {"Shift+W"}}};
  QSet<QString> taken;
  for (const StepInfo& step : catalog)
    for (const QChar letter : qs(step.verb).toUpper() + "1234567890QZJYKWBG") {
      const QString chord = (step.group == "Nodes" ? "N, " : "X, ") + QString(letter);
      if (letter.isLetterOrNumber() && !taken.contains(chord) && keys.try_emplace(step.verb, chord).second)
        taken << chord;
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
  std::map<std::string, QKeySequence> keys = shortcutsOf(catalog_);
  std::map<std::string, QMenu*> groups{{catalog_.front().group, menu_}};
  for (size_t index = 0; index < catalog_.size(); ++index) {
    const StepInfo& step = catalog_[index];
    QMenu*& group = groups[step.group];
    if (!group) {
      if (groups.size() == 2)
        menu_->addSeparator();
      menu_->addMenu(group = addMenu(qs(step.group)));
    }
    const Candidates namesakes = withVerb(step.verb);
    QString text = capitalised(qs(step.verb)).replace('-', ' ');
    if (namesakes.size() > 1)
      text += step.arguments.starts_with("STMT") ? " statement" : " loop";
    QAction* action = addControl(text, {index}, keys[step.verb]);
    // The action only shows its keys. A shortcut of its own is never disabled, and so can say why
    // a step does not apply.
    action->setShortcut(keys[step.verb]);
    action->setShortcutContext(Qt::WidgetShortcut);
    group->addAction(action);
    if (namesakes.front() == index)
      new QShortcut(keys[step.verb], scope, this, [this, namesakes] { trigger(namesakes); });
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

QAction* StepActions::addControl(const QString& text, const Candidates& candidates,
                                 const QKeySequence& keys) {
  auto* action = new QAction(text, this);
  action->setEnabled(false);
  connect(action, &QAction::triggered, this, [this, candidates] { trigger(candidates); });
  controls_.push_back({action, candidates, keys.toString(QKeySequence::NativeText)});
  return action;
}

StepActions::Candidates StepActions::withVerb(const std::string& verb) const {
  Candidates found;
  for (size_t index = 0; index < catalog_.size(); ++index)
    if (catalog_[index].verb == verb)
      found.push_back(index);
  return found;
}

void StepActions::addButtons(QToolBar* toolbar) {
  std::map<std::string, QKeySequence> keys = shortcutsOf(catalog_);
  for (const std::string verb : {"tile", "split", "fuse", "hoist"}) {
    QAction* action = addControl(capitalised(qs(verb)), withVerb(verb), keys[verb]);
    action->setIcon(icon(qs(verb)));
    toolbar->addAction(action);
    QWidget* button = toolbar->widgetForAction(action);
    button->setAccessibleName(action->text());
    watchEvents(button, [this, action](QEvent* event) {
      if (event->type() == QEvent::Enter)
        preview(action);
      else if (event->type() == QEvent::Leave && !qobject_cast<QLineEdit*>(QApplication::focusWidget()))
        desk_.preview.clear();
      return false;
    });
  }
  // A button of its own, so that the other hoists are in reach where plain hoisting does not apply.
  QMenu* hoists = addMenu("Hoist");
  for (size_t index = 0; index < catalog_.size(); ++index)
    if (catalog_[index].group == "Hoist")
      hoists->addAction(controls_[index].action);
  QToolButton* moreHoists = toolButton("Other hoists", "Every kind of hoisting", icon("more"));
  moreHoists->setObjectName("arrow");
  QToolButton* all = toolButton("All steps", "Every step, as in the tree's context menu", icon("steps"));
  all->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  for (const auto& [button, menu] : {std::pair(moreHoists, hoists), std::pair(all, menu_)}) {
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    toolbar->addWidget(button);
  }
}

void StepActions::askOffers() {
  job_.ask(
      [steps = desk_.document.steps(), targets = desk_.selection.targets()](
          Engine& engine, const Cancel& cancel) { return engine.offers(steps, targets, cancel); },
      [this](const std::vector<StepOffer>& offers) { showOffers(offers); },
      [this](const QString& problem) {
        std::vector<StepOffer> none;
        for (const StepInfo& step : catalog_)
          none.push_back({step, problem.toStdString()});
        showOffers(none);
      });
}

void StepActions::showOffers(std::vector<StepOffer> offers) {
  offers_ = std::move(offers);
  for (const Control& control : controls_) {
    const StepOffer* offer = meant(control.candidates);
    if (!offer)
      continue;
    const bool applies = offer->whyNot.empty();
    const QString help = capitalised(qs(offer->info.help));
    const QString status = applies ? qs(stepsOf(*offer).front()) + "  (" + control.keys + ')'
                                   : "Does not apply: " + qs(offer->whyNot);
    control.action->setEnabled(applies);
    control.action->setToolTip(plainTip(status + '\n' + help));
    control.action->setStatusTip(applies ? help : status);
  }
  if (const std::optional<Candidates> deferred = std::exchange(deferred_, std::nullopt))
    trigger(*deferred);
}

const StepOffer* StepActions::meant(const Candidates& candidates) const {
  if (offers_.empty() || candidates.empty())
    return nullptr;
  for (const size_t index : candidates)
    if (offers_.at(index).whyNot.empty())
      return &offers_[index];
  const std::vector<TreeRow>& rows = desk_.selection.rows();
  const bool statement = !rows.empty() && rows.front().kind == TreeRow::Kind::Statement;
  return &offers_[statement ? candidates.back() : candidates.front()];
}

void StepActions::trigger(const Candidates& candidates) {
  if (job_.pending() || desk_.snapshots.treePending()) {
    deferred_ = candidates;
    return;
  }
  const StepOffer* offer = meant(candidates);
  if (!offer)
    return;
  desk_.preview.clear();
  if (!offer->whyNot.empty())
    desk_.notices.show({Tone::Caution, qs(offer->info.verb) + " does not apply here", qs(offer->whyNot),
                        {{"Dismiss", [this] { desk_.stepper.describeState(); }}}});
  else if (offer->editable.empty())
    desk_.stepper.take(stepsOf(*offer));
  else
    edit_(*offer);
}

void StepActions::preview(const QAction* action) {
  const auto control = std::ranges::find(controls_, action, &Control::action);
  const StepOffer* offer = control == controls_.end() ? nullptr : meant(control->candidates);
  desk_.preview.show(offer && offer->whyNot.empty() ? stepsOf(*offer) : Steps());
}

} // namespace espalier::ui
