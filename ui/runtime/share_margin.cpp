#include "ui/runtime/share_margin.h"

#include "core/explain/explanation.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/tree/schedule_view.h"

#include <QApplication>
#include <QPainter>
#include <QPlainTextEdit>
#include <QTextBlock>
#include <QToolTip>

namespace espalier::ui {
namespace {

/// A smaller share is one or two samples.
constexpr double leastDrawnShare = 0.002;

QFont shareFont() {
  return scaled(QApplication::font(), 0.85);
}

QString shareText(double share, double seconds) {
  return qs(formatShare(share)) + " of the time" +
         (share > 0 ? ", " + duration(share * seconds) : "");
}

/// A statement has a part of the time of all its loops, which the one around it cannot show.
std::optional<double> shareOfRow(const Shares& shares, const TreeRow& row, const TreeRow* parent) {
  if (row.kind == TreeRow::Kind::Loop) {
    const auto loop = std::ranges::find(shares.loops, row.path, &LoopShare::path);
    return loop == shares.loops.end() ? std::nullopt : std::optional(loop->share);
  }
  if (row.kind != TreeRow::Kind::Statement)
    return std::nullopt;
  const auto own = shares.statements.find(row.statements.front());
  return std::min(own == shares.statements.end() ? 0 : own->second,
                  (parent ? shareOfRow(shares, *parent, nullptr) : std::nullopt).value_or(1));
}

/// Whether one of the statements also runs in a loop beside the one with that path. The original's
/// time of that statement then belongs to neither.
bool runsElsewhere(const Shares& shares, const std::string& path,
                   const std::vector<std::string>& statements) {
  // A part or a copy of a statement has its name with a number: S2_2.
  const auto stem = [](const std::string& name) {
    const std::size_t end = name.find_last_not_of("0123456789");
    return end != std::string::npos && name[end] == '_' ? name.substr(0, end) : name;
  };
  const auto own = std::ranges::find(shares.loops, path, &LoopShare::path);
  return own != shares.loops.end() &&
         std::ranges::any_of(shares.loops, [&](const LoopShare& other) {
           return other.depth == own->depth && other.path != path &&
                  std::ranges::find_first_of(other.statements, statements, {}, stem, stem) !=
                      other.statements.end();
         });
}

/// Among isl's nodes, a loop is listed in its band, and so is no ancestor of its statements.
const TreeRow* loopAbove(ScheduleView& view, const QModelIndex& index) {
  const auto isLoop = [](const TreeRow& row) { return row.kind == TreeRow::Kind::Loop; };
  for (QModelIndex above = index.parent(); above.isValid(); above = above.parent()) {
    const TreeRow& row = view.rows().rowAt(above);
    if (isLoop(row))
      return &row;
    if (const auto last = std::find_if(row.children.rbegin(), row.children.rend(), isLoop);
        last != row.children.rend())
      return &*last;
  }
  return nullptr;
}

std::vector<ShareMargin::Cell> cellsOfTree(const Desk& desk, ScheduleView& view) {
  const Measurement* run = desk.runner.explained();
  std::vector<ShareMargin::Cell> cells;
  if (!run || desk.snapshots.treePending())
    return cells;
  const Explanation& explanation = *run->explanation;
  const bool original = desk.document.history().current() == History::original;
  const TimeAccount& account = original ? explanation.before : explanation.after;
  for (QModelIndex index = view.indexAt({0, 0});
       index.isValid() && view.visualRect(index).top() < view.height();
       index = view.indexBelow(index)) {
    const TreeRow& row = view.rows().rowAt(index);
    const TreeRow* parent = loopAbove(view, index);
    const std::optional<double> share = shareOfRow(account.shares, row, parent);
    if (!share)
      continue;
    ShareMargin::Cell cell{view.visualRect(index), *share};
    cell.tip = shareText(*share, (original ? run->original : run->transformed).median) + '.';
    const TreeRow& loop = row.kind == TreeRow::Kind::Loop || !parent ? row : *parent;
    if (!original && !runsElsewhere(account.shares, loop.path, row.statements)) {
      cell.before = explanation.shareBefore(row.statements);
      cell.tip = "Now: " + cell.tip + "\nIts statements in the original: " +
                 shareText(*cell.before, run->original.median) + '.';
    }
    if (const auto hot = std::ranges::find(account.hotLoops, row.path, &HotLoop::path);
        hot != account.hotLoops.end())
      cell.tip += "\nBound by " + qs(toString(hot->bound)) + ". " + qs(hot->why);
    cells.push_back(cell);
  }
  return cells;
}

/// The run that has the shares of the source's lines, if the view shows that version of it.
const Measurement* explanationOfSource(const Desk& desk) {
  const Measurement* run = desk.runner.explained();
  return run && run->explanation->before.shares.inSource && !desk.document.workspace().draft
             ? run
             : nullptr;
}

std::vector<ShareMargin::Cell> cellsOfText(const QPlainTextEdit& view, const Shares& shares,
                                           double seconds, const QString& version) {
  std::vector<ShareMargin::Cell> cells;
  for (QTextBlock block = view.cursorForPosition({0, 0}).block(); block.isValid();) {
    const QRect place = view.cursorRect(QTextCursor(block));
    if (place.top() > view.height())
      break;
    // A folded line counts for the one that stands for it.
    double share = 0;
    do {
      const auto own = shares.lines.find(block.blockNumber());
      share += own == shares.lines.end() ? 0 : own->second;
      block = block.next();
    } while (block.isValid() && !block.isVisible());
    if (share > 0)
      cells.push_back({place, share, std::nullopt, version + shareText(share, seconds) + '.'});
  }
  return cells;
}

QWidget* besideView(Desk& desk, ShareMargin* margin, QWidget* view,
                    const std::function<int()>& columns) {
  QBoxLayout* place = column({view});
  const auto refresh = [=] {
    const int count = columns();
    margin->setColumns(count);
    place->setContentsMargins(0, count > 1 ? QFontMetrics(shareFont()).height() : 0, 0, 0);
  };
  QObject::connect(&desk.document, &Document::edited, margin, refresh);
  QObject::connect(&desk.snapshots, &Snapshots::treeChanged, margin, refresh);
  QObject::connect(&desk.snapshots, &Snapshots::codeChanged, margin, refresh);
  QObject::connect(&desk.preview, &Preview::changed, margin, refresh);
  followTheme(margin, refresh);
  return holding(row({margin, holding(place)}, 0, 0));
}

} // namespace

void drawShare(QPainter& painter, const QRectF& place, double share, const QColor& colour) {
  if (share < leastDrawnShare)
    return;
  const QRectF room = place.adjusted(2, 2, -2, -2);
  painter.fillRect(
      QRectF(room.topLeft(), QSizeF(std::max(room.width() * share, 1.0), room.height())),
      tint(colour, 0.38));
  painter.setFont(shareFont());
  painter.setPen(share < 0.02 || colour == theme().faint ? theme().muted : theme().text);
  painter.drawText(place.adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignVCenter,
                   qs(formatShare(share)));
}

ShareMargin::ShareMargin(const QString& name, QAbstractScrollArea* view,
                         std::function<std::vector<Cell>()> cells)
    : view_(view), cells_(std::move(cells)) {
  setAccessibleName(name);
  hide();
  watchEvents(view->viewport(), [margin = QPointer(this)](QEvent* event) {
    if (margin && event->type() == QEvent::Paint)
      margin->update();
    return false;
  });
}

void ShareMargin::setColumns(int columns) {
  columns_ = columns;
  setFixedWidth(columns * (QFontMetrics(shareFont()).horizontalAdvance("100%") + 10));
  setVisible(columns > 0);
  update();
}

int ShareMargin::offset() const {
  return mapFromGlobal(view_->viewport()->mapToGlobal(QPoint())).y();
}

void ShareMargin::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  painter.setFont(shareFont());
  painter.setPen(theme().muted);
  if (columns_ > 1) {
    painter.drawText(QRect(0, 0, width() / 2, offset()), Qt::AlignRight, "before");
    painter.drawText(QRect(0, 0, width() - 4, offset()), Qt::AlignRight, "now");
  }
  painter.translate(0, offset());
  painter.setClipRect(0, 0, width(), view_->viewport()->height());
  for (const Cell& cell : cells()) {
    const qreal each = static_cast<qreal>(width()) / columns_;
    const QRectF place(width() - each, cell.place.top(), each, cell.place.height());
    drawShare(painter, place, cell.share, theme().caution);
    if (cell.before)
      drawShare(painter, place.translated(-each, 0), *cell.before, theme().faint);
  }
}

bool ShareMargin::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int y = help->y() - offset();
  QString tip;
  for (const Cell& cell : cells())
    if (cell.place.top() <= y && y <= cell.place.bottom())
      tip = plainTip(cell.tip);
  QToolTip::showText(help->globalPos(), tip);
  return true;
}

const Measurement* explanationOfCode(const Desk& desk) {
  const Measurement* run = desk.runner.measurement();
  if (!run || !run->explanation || desk.preview.code() || desk.snapshots.codePending())
    return nullptr;
  // Other flags give other vectors, and so other lines.
  const std::vector<CodeLine>& lines = desk.snapshots.code().lines;
  const auto inPlace = [&](const Remark& remark) {
    return remark.line >= 0 && remark.line < std::ssize(lines) &&
           lines[remark.line].loop == remark.loop;
  };
  return std::ranges::all_of(run->remarks, inPlace) ? run : nullptr;
}

QWidget* withShares(Desk& desk, ScheduleView* view) {
  auto* margin = new ShareMargin("Shares of the loops", view,
                                 [&desk, view] { return cellsOfTree(desk, *view); });
  return besideView(desk, margin, view, [&desk] {
    return !desk.runner.explained() ? 0 : desk.document.history().canUndo() ? 2 : 1;
  });
}

QWidget* withShares(Desk& desk, QPlainTextEdit* view, SharesOf text) {
  const bool source = text == SharesOf::Source;
  const auto run = [&desk, source] {
    return source ? explanationOfSource(desk) : explanationOfCode(desk);
  };
  auto* margin =
      new ShareMargin(source ? "Shares of the source" : "Shares of the code", view,
                      [=]() -> std::vector<ShareMargin::Cell> {
                        const Measurement* timed = run();
                        if (!timed)
                          return {};
                        return source ? cellsOfText(*view, timed->explanation->before.shares,
                                                    timed->original.median, "In the original: ")
                                      : cellsOfText(*view, timed->explanation->after.shares,
                                                    timed->transformed.median, {});
                      });
  return besideView(desk, margin, view, [run] { return run() ? 1 : 0; });
}

} // namespace espalier::ui
