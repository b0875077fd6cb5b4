#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTreeWidget;

namespace espalier::ui {

class EmptyNote;

/// The dependences as a table, with their distances in the current loops.
class DependencesPane : public Pane {
public:
  explicit DependencesPane(Desk& desk);

private:
  void refresh() override;
  void showRows(const std::vector<DependenceRow>& rows, const QString& ifNone);

  Desk& desk_;
  Job job_;
  QTreeWidget* view_;
  EmptyNote* note_;
  std::vector<DependenceRow> rows_;
};

} // namespace espalier::ui
