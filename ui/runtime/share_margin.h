#pragma once

// Strips beside a view that show each row's measured share of the time.

#include "ui/document/desk.h"

#include <QWidget>

class QAbstractScrollArea;
class QPlainTextEdit;

namespace espalier::ui {

class ScheduleView;

/// It is hidden while it has nothing to show.
class ShareMargin : public QWidget {
public:
  struct Cell {
    QRect place; ///< Of its row, in the view's viewport.
    double share = 0;
    std::optional<double> before;
    QString tip;
  };

  /// `cells` gives those of the rows in view.
  ShareMargin(const QString& name, QAbstractScrollArea* view,
              std::function<std::vector<Cell>()> cells);

  /// With two columns, the first is for the original.
  void setColumns(int columns);
  std::vector<Cell> cells() const { return columns_ > 0 ? cells_() : std::vector<Cell>(); }

protected:
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

private:
  int offset() const;

  QAbstractScrollArea* view_;
  std::function<std::vector<Cell>()> cells_;
  int columns_ = 0;
};

/// The tree, with the shares of its loops and statements, before and after.
QWidget* withShares(Desk& desk, ScheduleView* view);

enum class SharesOf { Source, GeneratedCode };
/// The text, with the shares of its lines.
QWidget* withShares(Desk& desk, QPlainTextEdit* view, SharesOf text);

/// The run that timed just the code which the Code pane shows, with its explanation; or null.
const Measurement* explanationOfCode(const Desk& desk);

/// A bar as long as `share`, with its number.
void drawShare(QPainter& painter, const QRectF& place, double share, const QColor& colour);

} // namespace espalier::ui
