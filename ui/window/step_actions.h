#pragma once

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

private:
  /// Steps that one gesture stands for, by position in the catalog: the first that applies is meant.
  using Candidates = std::vector<size_t>;

  struct Control {
    QAction* action;
    Candidates candidates;
    QString keys;
  };

  QAction* addControl(const QString& text, const Candidates& candidates, const QKeySequence& keys);
  QMenu* addMenu(const QString& title);
  Candidates withVerb(const std::string& verb) const;
  void askOffers();
  void showOffers(std::vector<StepOffer> offers);
  const StepOffer* meant(const Candidates& candidates) const;
  void trigger(const Candidates& candidates);
  void preview(const QAction* action);

  Desk& desk_;
  QWidget* scope_;
  Edit edit_;
  Job job_;
  std::vector<StepInfo> catalog_ = stepCatalog();
  std::vector<StepOffer> offers_; ///< One for each of the catalog, or none.
  std::vector<Control> controls_;
  std::optional<Candidates> deferred_; ///< Triggered before the offers were up to date.
  QMenu* menu_;
};

} // namespace espalier::ui
