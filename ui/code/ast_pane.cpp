#include "ui/code/ast_pane.h"

#include "ui/code/highlighter.h"
#include "ui/common/badge.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace espalier::ui {
namespace {

/// More are made as the user opens their parents.
constexpr int mostRowsAtOnce = 600;

const SyntaxRow& syntaxAt(const QVariant& data) {
  return *static_cast<const SyntaxRow*>(data.value<void*>());
}

const SyntaxRow& syntaxAt(const QTreeWidgetItem* item) {
  return syntaxAt(item->data(0, Qt::UserRole));
}

/// Opens loops and conditions while `budget` lasts. Statements and expressions stay closed.
void addSyntaxRows(QTreeWidgetItem* parent, const std::vector<SyntaxRow>& rows, int& budget) {
  budget -= static_cast<int>(rows.size());
  for (const SyntaxRow& row : rows) {
    QTreeWidgetItem* item = addRow(parent, {qs(row.text).simplified()});
    item->setData(0, Qt::UserRole, QVariant::fromValue<void*>(const_cast<SyntaxRow*>(&row)));
    item->setData(0, Qt::AccessibleDescriptionRole, qs(row.kind));
    if (row.children.empty())
      continue;
    item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
    if (budget > 0 && !row.isExpression() && row.kind != "user" && row.kind != "decl") {
      addSyntaxRows(item, row.children, budget);
      item->setExpanded(true);
    }
  }
}

/// The node's part in its parent, its kind, its code and its type.
class SyntaxDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const SyntaxRow& row = syntaxAt(index.data(Qt::UserRole));
    QRectF place = option.rect.adjusted(2, 0, -6, 0);
    painter->save();
    if (option.state & QStyle::State_Selected)
      painter->fillRect(option.rect, theme().selection);
    painter->setFont(option.font);
    painter->setPen(theme().muted);
    if (!row.part.empty()) {
      painter->drawText(place, Qt::AlignVCenter, qs(row.part));
      place.setLeft(place.left() + option.fontMetrics.horizontalAdvance("cond "));
    }
    const Badge kind{qs(row.kind), {}, row.isExpression() ? theme().keyword : theme().accent};
    place.setLeft(place.left() + widthOf(kind));
    drawBadge(*painter, kind, place.left(), place.center().y());
    place.setLeft(place.left() + 6);
    painter->setFont(option.font);
    const QString code = index.data().toString();
    drawCode(*painter, place, code);
    if (option.fontMetrics.horizontalAdvance(code + "  " + qs(row.type)) < place.width()) {
      painter->setPen(theme().faint);
      painter->drawText(place, Qt::AlignVCenter | Qt::AlignRight, qs(row.type));
    }
    painter->restore();
  }
};

} // namespace

AstPane::AstPane(Desk& desk)
    : Pane("ast", "AST"), desk_(desk), view_(outline("Syntax tree")), note_(new EmptyNote(view_)),
      job_(desk.lanes.views) {
  view_->setItemDelegate(new SyntaxDelegate(view_));
  followTheme(this, [this] { view_->setFont(codeFont()); });
  setBody(column({view_}, 4));

  connect(&desk.snapshots, &Snapshots::codeChanged, this, &AstPane::invalidate);
  connect(&desk.document, &Document::stateChanged, this, [this] { job_.cancel(); });
  connect(&desk.selection, &Selection::changed, this, &AstPane::showSelection);
  connect(view_, &QTreeWidget::itemExpanded, this, [](QTreeWidgetItem* item) {
    int budget = mostRowsAtOnce;
    if (item->childCount() == 0)
      addSyntaxRows(item, syntaxAt(item).children, budget);
  });
  connect(view_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item)
      desk_.selection.selectInCode(syntaxAt(item).loop, syntaxAt(item).statement);
  });
}

void AstPane::refresh() {
  if (desk_.snapshots.code().lines.empty()) {
    job_.cancel();
    return showRows({}, desk_.snapshots.codeProblem());
  }
  job_.ask(
      [steps = desk_.document.steps(), settings = desk_.document.settings()](Engine& engine,
                                                                             const Cancel& cancel) {
        return std::make_shared<const std::vector<SyntaxRow>>(
            syntaxTree(engine, steps, settings, cancel));
      },
      [this](const std::shared_ptr<const std::vector<SyntaxRow>>& rows) { showRows(rows, {}); },
      [this](const QString& problem) { showRows({}, problem); });
}

void AstPane::showRows(std::shared_ptr<const std::vector<SyntaxRow>> rows, const QString& problem) {
  const QSignalBlocker blocker(view_);
  view_->clear();
  rows_ = std::move(rows);
  int budget = mostRowsAtOnce;
  if (rows_)
    addSyntaxRows(view_->invisibleRootItem(), *rows_, budget);
  note_->say(capitalised(problem));
  showSelection();
}

void AstPane::showSelection() {
  for (QTreeWidgetItemIterator item(view_); *item; ++item)
    (*item)->setSelected(desk_.selection.covers(syntaxAt(*item).loop, syntaxAt(*item).statement));
}

} // namespace espalier::ui
