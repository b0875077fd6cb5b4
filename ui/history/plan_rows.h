#pragma once

// How the History pane draws a plan and its stages.

#include "core/explain/named_plan.h"

#include <QStyledItemDelegate>

class QTreeWidgetItem;

namespace espalier::ui {

/// Draws the rows that describeStage has filled, which span all columns: a title, the reason below
/// it, and a bar for the time.
class StageDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;
};

/// The bars of one plan share the scale of its longest time.
void describeStage(QTreeWidgetItem* item, const NamedPlan& plan, std::size_t stage);

} // namespace espalier::ui
