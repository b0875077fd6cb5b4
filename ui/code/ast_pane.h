#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace espalier::ui {

class EmptyNote;

/// The regenerated code as a syntax tree, with the kind of each node, down to the operands of its
/// expressions.
class AstPane : public Pane {
public:
  explicit AstPane(Desk& desk);

private:
  void refresh() override;
  void showRows(std::shared_ptr<const std::vector<SyntaxRow>> rows, const QString& problem);
  void showSelection();

  Desk& desk_;
  QTreeWidget* view_;
  EmptyNote* note_;
  Job job_;
  std::shared_ptr<const std::vector<SyntaxRow>> rows_; ///< The items point into them.
};

} // namespace espalier::ui
