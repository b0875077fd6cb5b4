#include "ui/code/assembly_view.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace espalier::ui {

/// A build can have many thousands of instructions, so only those in view are ever looked at.
class AssemblyView::Rows : public QAbstractListModel {
public:
  class Painter : public QStyledItemDelegate {
  public:
    explicit Painter(Rows* rows) : QStyledItemDelegate(rows), rows_(rows) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
      const AssemblyLine& line = rows_->lines().at(index.row());
      const QFontMetrics metrics = option.fontMetrics;
      const qreal letter = metrics.horizontalAdvance('0');
      QRectF place = option.rect;
      painter->save();
      painter->fillRect(place,
                        rows_->marked.contains(line.line) ? theme().selection : theme().base);
      if ((option.state & QStyle::State_HasFocus) != 0) {
        painter->setPen(tint(theme().accent, 0.6));
        painter->drawRect(place.adjusted(0, 0, -1, -1));
      }
      drawShare(*painter, {place.topLeft(), QSizeF(5.5 * letter, place.height())}, line.share,
                theme().caution);
      painter->setFont(option.font);
      painter->setPen(theme().faint);
      place.adjust(6 * letter, 0, 0, 0);
      painter->drawText(place, Qt::AlignVCenter, qs(line.address));
      place.adjust(metrics.horizontalAdvance(qs(line.address)) + letter, 0, 0, 0);
      if (line.hotLoop >= 0)
        painter->fillRect(QRectF(place.topLeft(), QSizeF(2, place.height())), theme().caution);
      place.adjust(letter, 0, 0, 0);
      const QString mnemonic = qs(line.text).section(' ', 0, 0);
      painter->setPen(theme().keyword);
      painter->drawText(place, Qt::AlignVCenter, mnemonic);
      place.adjust(letter * static_cast<qreal>(std::max<qsizetype>(mnemonic.size(), 7) + 1), 0, 0,
                   0);
      painter->setPen(theme().text);
      painter->drawText(place, Qt::AlignVCenter,
                        metrics.elidedText(qs(line.text).section(' ', 1), Qt::ElideRight,
                                           static_cast<int>(place.width())));
      painter->restore();
    }

  private:
    Rows* rows_;
  };

  using QAbstractListModel::QAbstractListModel;

  std::set<int> marked; ///< Lines of the code.

  const std::vector<AssemblyLine>& lines() const { return explanation_->assembly; }

  void reset(const std::shared_ptr<const Explanation>& explanation) {
    beginResetModel();
    explanation_ = explanation;
    marked.clear();
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return explanation_ && !parent.isValid() ? static_cast<int>(lines().size()) : 0;
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const AssemblyLine& line = lines().at(index.row());
    if (role == Qt::ToolTipRole)
      return plainTip(qs(line.text) + QString("\nFrom line %1; ").arg(line.line + 1) +
                      qs(formatShare(line.share)) + " of the time.");
    return role == Qt::DisplayRole ? qs(line.text) : QVariant();
  }

private:
  std::shared_ptr<const Explanation> explanation_;
};

AssemblyView::AssemblyView()
    : rows_(new Rows(this)), estimate_(plainLabel()), table_(new QTableView),
      note_(new EmptyNote(table_)) {
  estimate_->setObjectName("cycles");
  estimate_->setContentsMargins(6, 3, 6, 3);
  table_->setAccessibleName("Instructions");
  table_->setModel(rows_);
  table_->setItemDelegate(new Rows::Painter(rows_));
  table_->setShowGrid(false);
  table_->setFrameShape(QFrame::NoFrame);
  table_->setTabKeyNavigation(false);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->horizontalHeader()->hide();
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table_->verticalHeader()->hide();
  table_->verticalHeader()->setMinimumSectionSize(1);
  setLayout(column({estimate_, table_}));
  followTheme(this, [this] {
    table_->setFont(codeFont());
    table_->verticalHeader()->setDefaultSectionSize(table_->fontMetrics().height() + 1);
  });
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& chosen) {
            if (chosen.isEmpty())
              return;
            const AssemblyLine& line = rows_->lines().at(chosen.first().top());
            rows_->marked = {line.line};
            table_->viewport()->update();
            if (line.hotLoop >= 0)
              describeLoop(line.hotLoop);
            picked(line.line);
          });
}

void AssemblyView::setExplanation(const std::shared_ptr<const Explanation>& explanation) {
  const bool empty = !explanation || explanation->assembly.empty();
  note_->say(empty ? "Run (F5) builds this code, and shows its instructions." : "");
  estimate_->setVisible(!empty);
  if (std::exchange(explanation_, explanation) == explanation)
    return;
  rows_->reset(explanation);
  estimate_->clear();
}

int AssemblyView::hottestRow(const std::function<bool(const AssemblyLine&)>& among) const {
  int best = -1;
  for (int row = 0; row < rows_->rowCount({}); ++row)
    if (const AssemblyLine& line = rows_->lines()[row];
        among(line) && (best < 0 || line.share > rows_->lines()[best].share))
      best = row;
  return best;
}

int AssemblyView::showHotLoop(const std::set<int>& lines) {
  int row = hottestRow(
      [&](const AssemblyLine& line) { return line.hotLoop >= 0 && lines.contains(line.line); });
  if (row < 0)
    row = hottestRow([](const AssemblyLine& line) { return line.hotLoop == 0; });
  goTo(row);
  return row < 0 ? -1 : rows_->lines()[row].line;
}

void AssemblyView::showLines(const std::set<int>& lines) {
  rows_->marked = lines;
  table_->clearSelection();
  table_->viewport()->update();
  goTo(hottestRow([&](const AssemblyLine& line) { return lines.contains(line.line); }));
}

void AssemblyView::goTo(int row) {
  if (row < 0)
    return;
  if (const int loop = rows_->lines()[row].hotLoop; loop >= 0)
    describeLoop(loop);
  // The view has its size only after the next layout.
  QTimer::singleShot(0, this, [this, row] {
    table_->scrollTo(rows_->index(row), QAbstractItemView::PositionAtCenter);
  });
}

void AssemblyView::describeLoop(int hotLoop) {
  const HotLoop& loop = explanation_->after.hotLoops.at(hotLoop);
  const std::string& missing = explanation_->whyNoEstimate;
  estimate_->setText(qs(loop.name + ", " + formatShare(loop.share) + " of the time: " +
                        describeCycles(loop) + (missing.empty() ? "" : ' ' + missing + '.')));
}

} // namespace espalier::ui
