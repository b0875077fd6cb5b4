#pragma once

#include "core/search/step_table.h"
#include "ui/document/desk.h"

class QAction;
class QMenu;
class QToolBar;

namespace espalier::ui {

/// An action for each step of the catalog, kept in line with what the selection allows.
class StepActions : public QObject {
public:
  /// Asks the user for the rest of a step.
  using Edit = std::function<void(const StepOffer&)>;

  /// Shortcuts work while `scope` has the focus.
  StepActions(Desk& desk, QWidget* scope, Edit edit);

  /// Every step: the first group directly, and the others as submenus.
  QMenu* menu() const { return menu_; }
  void addButtons(QToolBar* toolbar);

  // In taught_steps.cpp.
  /// Fills the toolbar with a lesson's steps, and puts them first in the context menu.
  void offerFirst(const std::vector<std::string>& verbs, QToolBar* toolbar);
  QMenu* contextMenu() const;
  /// With the open lesson's tile size, and without the automatic steps if it forbids them.
  std::vector<StepOffer> fittedToLesson(std::vector<StepOffer> offers) const;

private:
  /// A way to split a loop, which is one step of the catalog.
  struct Split {
    size_t step = 0;
    QAction* action = nullptr;
  };

  QMenu* addMenu(const QString& title);
  void addButton(QToolBar* toolbar, QAction* action);
  QMenu* addSplits();
  /// What the action would do now; nothing if it is no step's, or no region is open.
  std::optional<StepOffer> offerOf(const QAction* action) const;
  void showOffer(QAction* action);
  void askOffers();
  void showOffers(std::vector<StepOffer> offers);
  void trigger(QAction* action);
  void preview(QAction* action);

  Desk& desk_;
  QWidget* scope_;
  Edit edit_;
  Job job_;
  const StepTable& catalog_ = stepTable();
  QList<QAction*> actions_;       ///< One for each step of the catalog.
  std::vector<StepOffer> offers_; ///< Likewise, once a region is open.
  QAction* deferred_ = nullptr;   ///< Triggered before the offers were up to date.
  std::vector<Split> splits_;     ///< The Split button takes the first that applies.
  QAction* split_ = nullptr;
  QMenu* menu_;
  QMenu* taughtMenu_ = addMenu("Taught steps");
};

} // namespace espalier::ui
