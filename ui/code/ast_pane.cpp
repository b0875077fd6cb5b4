#include "ui/code/ast_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace espalier::ui {
namespace {

enum Field { LoopRole = Qt::UserRole, StatementRole };

std::string field(const QTreeWidgetItem* item, Field role) {
  return item->data(0, role).toString().toStdString();
}

void addRows(QTreeWidgetItem* parent, const std::vector<AstRow>& rows) {
  for (const AstRow& ast : rows) {
    QTreeWidgetItem* item = addRow(parent, {qs(ast.text).simplified()});
    item->setData(0, LoopRole, qs(ast.loop));
    item->setData(0, StatementRole, qs(ast.statement));
    addRows(item, ast.children);
  }
}

} // namespace

AstPane::AstPane(Desk& desk) : Pane("ast", "AST"), desk_(desk), view_(outline("Syntax tree")) {
  followTheme(this, [this] { view_->setFont(codeFont()); });
  setBody(column({view_}, 4));

  connect(&desk.snapshots, &Snapshots::codeChanged, this, &AstPane::invalidate);
  connect(&desk.selection, &Selection::changed, this, &AstPane::showSelection);
  connect(view_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item)
      desk_.selection.selectInCode(field(item, LoopRole), field(item, StatementRole));
  });
}

void AstPane::refresh() {
  const QSignalBlocker blocker(view_);
  view_->clear();
  addRows(view_->invisibleRootItem(), desk_.snapshots.code().ast);
  view_->expandAll();
  showSelection();
}

void AstPane::showSelection() {
  for (QTreeWidgetItemIterator item(view_); *item; ++item)
    (*item)->setSelected(
        desk_.selection.covers(field(*item, LoopRole), field(*item, StatementRole)));
}

} // namespace espalier::ui
