#pragma once

// Small parts that several panes are made of.

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeWidget>

#include <functional>

namespace espalier::ui {

/// A label that never reads its text as markup, and wraps.
QLabel* plainLabel(const QString& text = {}, bool muted = false);
QLabel* headingLabel(const QString& text, double scale = 1);
void setTextColour(QLabel* label, const QColor& colour);

/// A flat button with an icon, or with its name if it has none.
QToolButton* toolButton(const QString& name, const QString& tip, const QIcon& icon = {});
QLineEdit* lineEdit(const QString& name, const QString& placeholder);

/// A read-only table or outline. With no columns named, it has one and no header.
QTreeWidget* outline(const QString& name, const QStringList& columns = {});
/// Adds a row, each cell of which is also its tooltip.
QTreeWidgetItem* addRow(QTreeWidgetItem* parent, const QStringList& cells);
/// With `elideLast`, the last column takes only the room that is left.
void fitColumns(QTreeWidget* table, bool elideLast = false);

/// Lays out `parts` in a line; a null part is a stretch.
QBoxLayout* column(const QList<QWidget*>& parts, int margin = 0, int spacing = 0);
QBoxLayout* row(const QList<QWidget*>& parts, int margin = 0, int spacing = 6);
QWidget* holding(QLayout* layout);
/// `page` in an area that scrolls up and down.
QWidget* scrolling(QWidget* page);
/// Removes the layout's widgets, which may be in the middle of a signal.
void clear(QLayout* layout);

/// Calls `handler` with each event of `target`; it returns true to swallow the event.
void watchEvents(QObject* target, std::function<bool(QEvent*)> handler);

/// Text in the middle of a view, that says why it is empty and what to do next.
class EmptyNote : public QLabel {
public:
  explicit EmptyNote(QWidget* view);
  /// An empty text hides the note.
  void say(const QString& text);
};

} // namespace espalier::ui
