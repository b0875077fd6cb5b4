#include "ui/history/plan_rows.h"

#include "ui/common/text.h"

#include <QApplication>
#include <QPainter>
#include <QTreeWidget>

namespace espalier::ui {
namespace {

enum StageRole {
  ReasonRole = Qt::UserRole + 10,
  TimeRole,
  BarBeforeRole, ///< From 0 to 1, like the next.
  BarAfterRole,
};

constexpr int stagePadding = 3;

QString gainText(double gain) {
  // The best of a few runs is not sure to within less.
  constexpr double noticeable = 1.05;
  if (gain < noticeable && gain > 1 / noticeable)
    return "no change";
  return QString::number(std::max(gain, 1 / gain), 'f', gain > 1.5 || gain < 1 / 1.5 ? 1 : 2) +
         (gain > 1 ? "× faster" : "× slower");
}

/// The grey part is what the stage saved, and the amber part what it lost.
void drawGain(QPainter& painter, const QRectF& room, double before, double after) {
  const auto upTo = [&](double part) {
    return QRectF(room.topLeft(), QSizeF(std::max(room.width() * part, 1.5), room.height()));
  };
  painter.fillRect(upTo(std::max(before, after)),
                   after > before && before > 0 ? theme().caution : tint(theme().muted, 0.3));
  painter.fillRect(upTo(before > 0 ? std::min(before, after) : after), theme().accent);
}

/// Where a row's text starts, within the view.
int indentationOf(const QTreeView& view, QModelIndex index) {
  int levels = view.rootIsDecorated() ? 1 : 0;
  while ((index = index.parent()).isValid())
    ++levels;
  return levels * view.indentation();
}

} // namespace

QSize StageDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  const auto* view = qobject_cast<const QTreeView*>(option.widget);
  const QVariant reason = index.data(ReasonRole);
  if (!reason.isValid() || !view)
    return QStyledItemDelegate::sizeHint(option, index);
  const int width = view->viewport()->width() - indentationOf(*view, index) - 4 * stagePadding;
  const QRect text = QFontMetrics(scaled(view->font(), 0.9))
                         .boundingRect(QRect(0, 0, width, 0), Qt::TextWordWrap, reason.toString());
  const int bar = index.data(BarAfterRole).toDouble() > 0 ? 3 * stagePadding : 0;
  return {0, option.fontMetrics.height() + text.height() + bar + 2 * stagePadding};
}

void StageDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
  if (!index.data(ReasonRole).isValid())
    return QStyledItemDelegate::paint(painter, option, index);
  QStyleOptionViewItem item = option;
  initStyleOption(&item, index);
  const QString title = std::exchange(item.text, {});
  option.widget->style()->drawControl(QStyle::CE_ItemViewItem, &item, painter, option.widget);

  painter->save();
  QRect room = option.rect.adjusted(stagePadding, stagePadding, -2 * stagePadding, -stagePadding);
  const QString time = index.data(TimeRole).toString();
  painter->setFont(option.widget->font());
  painter->setPen(theme().text);
  painter->drawText(room, Qt::AlignRight, time);
  const int rest = room.width() - painter->fontMetrics().horizontalAdvance(time + "  ");
  painter->setFont(item.font);
  painter->setPen(index.data(Qt::ForegroundRole).value<QBrush>().color());
  painter->drawText(room, Qt::AlignLeft,
                    painter->fontMetrics().elidedText(title, Qt::ElideRight, rest));
  room.adjust(0, option.fontMetrics.height(), 0, 0);
  if (const double after = index.data(BarAfterRole).toDouble(); after > 0) {
    drawGain(*painter, QRectF(room.left(), room.top() + 2, room.width(), 2 * stagePadding - 1),
             index.data(BarBeforeRole).toDouble(), after);
    room.adjust(0, 3 * stagePadding, 0, 0);
  }
  painter->setFont(scaled(option.widget->font(), 0.9));
  painter->setPen(theme().muted);
  painter->drawText(room, Qt::TextWordWrap, index.data(ReasonRole).toString());
  painter->restore();
}

void describeStage(QTreeWidgetItem* item, const NamedPlan& plan, std::size_t stage) {
  const PlanStage& own = plan.stages.at(stage);
  double longest = plan.baseline;
  for (const PlanStage& other : plan.stages)
    longest = std::max(longest, other.seconds);
  const double gain = plan.gainOf(stage);
  QString time = own.seconds > 0          ? duration(own.seconds)
                 : own.whyUntimed.empty() ? ""
                                          : "not timed";
  if (gain > 0 && stage == 0)
    time.prepend(duration(plan.baseline) + " → ");
  if (gain > 0)
    time += ", " + gainText(gain);
  item->setText(0, qs(own.title));
  item->setData(0, ReasonRole, qs(own.reason));
  item->setData(0, TimeRole, time);
  item->setData(0, BarAfterRole, longest > 0 ? own.seconds / longest : 0);
  item->setData(0, BarBeforeRole, longest > 0 ? gain * own.seconds / longest : 0);
  item->setData(0, Qt::AccessibleDescriptionRole, (qs(own.reason) + ' ' + time).trimmed());
  item->setToolTip(0, own.seconds > 0
                          ? plainTip("The best of a few runs, against the stage before. The plan "
                                     "starts from " +
                                     duration(plan.baseline) + ".\n" + qs(plan.conditions))
                      : own.whyUntimed.empty() ? QString()
                                               : plainTip(capitalised(qs(own.whyUntimed))));
}

} // namespace espalier::ui
