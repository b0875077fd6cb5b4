// How a lesson changes the steps on offer.

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/window/step_actions.h"

#include <QMenu>
#include <QToolBar>

namespace espalier::ui {

void StepActions::offerFirst(const std::vector<std::string>& verbs, QToolBar* toolbar) {
  toolbar->clear();
  taughtMenu_->clear();
  if (verbs.empty())
    return;
  for (const std::string& verb : verbs) {
    QAction* action =
        actions_.at(std::ranges::find(catalog_, verb, &StepSignature::verb) - catalog_.begin());
    taughtMenu_->addAction(action);
    addButton(toolbar, action);
    toolbar->widgetForAction(action)->setAccessibleName("Taught step " + qs(verb));
  }
  taughtMenu_->addSeparator();
  QAction* all = taughtMenu_->addAction(icon("steps"), "All steps");
  all->setMenu(menu_);
  toolbar->addAction(all);
  static_cast<QToolButton*>(toolbar->widgetForAction(all))->setPopupMode(QToolButton::InstantPopup);
}

QMenu* StepActions::contextMenu() const {
  return taughtMenu_->isEmpty() ? menu_ : taughtMenu_;
}

/// The usual tile size suits a real cache, and would make a lesson's whole figure one tile.
std::vector<StepOffer> StepActions::fittedToLesson(std::vector<StepOffer> offers) const {
  const std::shared_ptr<const Lesson>& lesson = desk_.loader.opening().lesson;
  if (!lesson)
    return offers;
  for (StepOffer& offer : offers) {
    if (offer.step->traits.automatic && !lesson->repairs)
      offer.whyNot = "this lesson offers no automatic steps";
    if (offer.step->verb == "tile" && lesson->tileSize > 0)
      offer.editable = qs(offer.editable)
                           .replace(QRegularExpression("\\d+"), QString::number(lesson->tileSize))
                           .toStdString();
  }
  return offers;
}

} // namespace espalier::ui
