#include "ui/tree/schedule_view.h"

#include "ui/code/highlighter.h"
#include "ui/common/text.h"

#include <QApplication>
#include <QPainter>
#include <QStyledItemDelegate>

namespace espalier::ui {
namespace {

class RowDelegate : public QStyledItemDelegate {
public:
  explicit RowDelegate(ScheduleModel* model) : QStyledItemDelegate(model), model_(model) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
    return {100, option.fontMetrics.height() * 8 / 5};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const QString text = index.data().toString().simplified();
    const QString role = model_->roleAt(index);
    const QFontMetricsF prose(QApplication::font());
    const qreal gap = prose.height() * 0.6;
    const qreal textWidth = QFontMetricsF(option.font).horizontalAdvance(text) + 1;
    const qreal roleWidth = role.isEmpty() ? 0 : prose.horizontalAdvance(role) + gap + 1;
    const qreal leastText = std::min(textWidth, 12.0 * option.fontMetrics.averageCharWidth());
    QRectF place = option.rect.adjusted(2, 0, -6, 0);
    painter->save();
    // Where room is short, what steps have set comes first, then the words, and last what is only
    // possible. The tooltip has all.
    std::vector<Badge> badges;
    qreal room = place.width();
    for (const Badge& badge : model_->badgesAt(index))
      if (const qreal width = widthOf(badge) + 4;
          room - width >=
          (badge.solid ? leastText : std::min(textWidth, 3 * leastText) + roleWidth)) {
        badges.push_back(badge);
        room -= width;
      }
    for (auto badge = badges.rbegin(); badge != badges.rend(); ++badge)
      place.setRight(drawBadge(*painter, *badge, place.right(), place.center().y()) - 4);
    const qreal forText =
        std::min({textWidth, place.width(), std::max(leastText, place.width() - roleWidth)});
    painter->setFont(option.font);
    drawCode(*painter, {place.topLeft(), QSizeF(forText, place.height())}, text);
    place.setLeft(place.left() + forText + gap);
    painter->setFont(QApplication::font());
    painter->setPen(theme().muted);
    painter->drawText(place, Qt::AlignVCenter,
                      prose.elidedText(role, Qt::ElideRight, place.width()));
    painter->restore();
  }

private:
  ScheduleModel* model_;
};

int levelsIn(const std::vector<TreeRow>& rows) {
  int levels = 0;
  for (const TreeRow& row : rows)
    levels = std::max(levels, 1 + levelsIn(row.children));
  return levels;
}

} // namespace

ScheduleView::ScheduleView(const QString& name) : model_(new ScheduleModel(this)) {
  setAccessibleName(name);
  setModel(model_);
  setItemDelegate(new RowDelegate(model_));
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setExpandsOnDoubleClick(false);
  followTheme(this, [this] {
    setFont(codeFont());
    indent();
  });
}

void ScheduleView::setTree(const std::shared_ptr<const TreeView>& tree, bool raw) {
  model_->setTree(tree, raw);
  depth_ = levelsIn(raw ? tree->raw.children : tree->loops);
  indent();
  expandAll();
}

void ScheduleView::indent() {
  constexpr int roomyDepth = 6;
  setIndentation(depth_ > roomyDepth ? fontMetrics().height() * 3 / 4 : fontMetrics().height() + 1);
}

void ScheduleView::setTarget(const QModelIndex& index, Tone tone, const QString& text) {
  target_ = index;
  targetTone_ = tone;
  targetText_ = text;
  viewport()->update();
}

void ScheduleView::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                           const QModelIndex& index) const {
  const QRectF whole = QRectF(option.rect).adjusted(3, 0.5, -3, -0.5);
  QStyleOptionViewItem item = option;
  item.rect = visualRect(index);
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(hasFocus() && index == currentIndex() ? QPen(tint(theme().accent, 0.6))
                                                        : Qt::NoPen);
  painter->setBrush(selectionModel()->isSelected(index) ? QBrush(theme().selection) : Qt::NoBrush);
  if (index == target_) {
    painter->setPen(QPen(colourOf(targetTone_), 1.5));
    painter->setBrush(tint(colourOf(targetTone_)));
  }
  painter->drawRoundedRect(whole, 4, 4);
  drawBranches(painter, QRect(0, item.rect.y(), item.rect.x(), item.rect.height()), index);
  if (index == target_)
    item.rect.setRight(drawBadge(*painter, {targetText_, {}, colourOf(targetTone_), true},
                                 whole.right() - 3, whole.center().y()));
  itemDelegate()->paint(painter, item, index);
  painter->restore();
}

void ScheduleView::drawBranches(QPainter* painter, const QRect& rect,
                                const QModelIndex& index) const {
  const qreal step = indentation();
  const QPointF centre(std::round(rect.right() - step / 2) + 2.5, rect.center().y() + 1);
  painter->setPen(QPen(theme().line, 1));
  for (int level = 1; level * step < centre.x(); ++level)
    painter->drawLine(QLineF(centre.x() - level * step, rect.top(), centre.x() - level * step,
                             rect.bottom() + 1));
  if (model_->rowCount(index) == 0)
    return;
  const qreal arm = step / 5;
  const QPointF along = isExpanded(index) ? QPointF(0, arm / 2) : QPointF(arm / 2, 0);
  const QPointF across = along.transposed() * 2;
  painter->setPen(QPen(theme().faint, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter->drawPolyline(
      QPolygonF({centre - along - across, centre + along, centre - along + across}));
}

} // namespace espalier::ui
