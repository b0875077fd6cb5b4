#pragma once

#include "ui/tree/schedule_model.h"

#include <QTreeView>

namespace espalier::ui {

/// Shows a ScheduleModel, all expanded, with coloured text and badges.
class ScheduleView : public QTreeView {
public:
  explicit ScheduleView(const QString& name);

  ScheduleModel& rows() { return *model_; }
  void setTree(const std::shared_ptr<const TreeView>& tree, bool raw);
  /// Outlines a row as the target of a drop, and says what the drop would do.
  void setTarget(const QModelIndex& index, Tone tone = Tone::Neutral, const QString& text = {});

protected:
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
  void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;
  /// Letters are the shortcuts of steps.
  void keyboardSearch(const QString&) override {}

private:
  /// A deep tree takes smaller steps.
  void indent();

  ScheduleModel* model_;
  int depth_ = 0;
  QPersistentModelIndex target_;
  Tone targetTone_ = Tone::Neutral;
  QString targetText_;
};

} // namespace espalier::ui
