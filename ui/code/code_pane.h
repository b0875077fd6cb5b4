#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;

namespace espalier::ui {

class AssemblyView;
class CodeView;
class EmptyNote;

/// The regenerated code with its shares, its vector marks and its instructions, or its difference
/// from a previewed step's.
class CodePane : public Pane {
public:
  explicit CodePane(Desk& desk);

private:
  void refresh() override;
  void showSelection();
  void showRemarks();
  void showHotLoop();
  QWidget* withAssembly();
  std::set<int> selectedLines() const;

  Desk& desk_;
  CodeView* view_;
  EmptyNote* note_;
  QLabel* status_;
  AssemblyView* assembly_ = nullptr;
  std::weak_ptr<const Explanation> shownRun_; ///< A new one brings its hot loop into view.
};

} // namespace espalier::ui
