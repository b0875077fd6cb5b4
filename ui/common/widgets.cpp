#include "ui/common/widgets.h"

#include "ui/common/text.h"

#include <QApplication>
#include <QHeaderView>
#include <QScrollArea>

namespace espalier::ui {
namespace {

class EventWatcher : public QObject {
public:
  EventWatcher(QObject* target, std::function<bool(QEvent*)> handler)
      : QObject(target), handler_(std::move(handler)) {
    target->installEventFilter(this);
  }
  bool eventFilter(QObject*, QEvent* event) override { return handler_(event); }

private:
  std::function<bool(QEvent*)> handler_;
};

QBoxLayout* line(QBoxLayout::Direction direction, const QList<QWidget*>& parts, int margin,
                 int spacing) {
  auto* layout = new QBoxLayout(direction);
  layout->setContentsMargins(margin, margin, margin, margin);
  layout->setSpacing(spacing);
  for (QWidget* part : parts) {
    if (part)
      layout->addWidget(part);
    else
      layout->addStretch(1);
  }
  return layout;
}

} // namespace

QLabel* plainLabel(const QString& text, bool muted) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  if (muted)
    label->setProperty("role", "muted");
  return label;
}

QLabel* headingLabel(const QString& text, double scale) {
  QLabel* label = plainLabel(text);
  label->setWordWrap(false);
  followTheme(label, [label, scale] { label->setFont(scaled(QApplication::font(), scale, true)); });
  return label;
}

void setTextColour(QLabel* label, const QColor& colour) {
  if (const QString sheet = "QLabel { color: " + colour.name() + " }"; sheet != label->styleSheet())
    label->setStyleSheet(sheet);
}

QToolButton* toolButton(const QString& name, const QString& tip, const QIcon& icon) {
  auto* button = new QToolButton;
  button->setText(name);
  button->setIcon(icon);
  button->setAccessibleName(name);
  button->setToolTip(plainTip(tip));
  return button;
}

QLineEdit* lineEdit(const QString& name, const QString& placeholder) {
  auto* edit = new QLineEdit;
  edit->setAccessibleName(name);
  edit->setPlaceholderText(placeholder);
  return edit;
}

QTreeWidget* outline(const QString& name, const QStringList& columns) {
  auto* view = new QTreeWidget;
  view->setAccessibleName(name);
  view->setHeaderLabels(columns);
  view->setHeaderHidden(columns.isEmpty());
  view->setIndentation(14);
  view->setUniformRowHeights(true);
  view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  view->header()->setResizeContentsPrecision(50);
  return view;
}

QTreeWidgetItem* addRow(QTreeWidgetItem* parent, const QStringList& cells) {
  auto* item = new QTreeWidgetItem(cells);
  for (int cell = 0; cell < cells.size(); ++cell)
    item->setToolTip(cell, plainTip(cells[cell]));
  parent->addChild(item);
  return item;
}

void fitColumns(QTreeWidget* table, bool elideLast) {
  for (int cell = 0; cell < table->columnCount() - (elideLast ? 1 : 0); ++cell) {
    table->resizeColumnToContents(cell);
    table->setColumnWidth(cell, table->columnWidth(cell) + 12);
  }
}

QBoxLayout* column(const QList<QWidget*>& parts, int margin, int spacing) {
  return line(QBoxLayout::TopToBottom, parts, margin, spacing);
}

QBoxLayout* row(const QList<QWidget*>& parts, int margin, int spacing) {
  return line(QBoxLayout::LeftToRight, parts, margin, spacing);
}

QWidget* holding(QLayout* layout) {
  auto* widget = new QWidget;
  widget->setLayout(layout);
  return widget;
}

QWidget* scrolling(QWidget* page) {
  auto* area = new QScrollArea;
  page->setProperty("role", "page");
  area->setWidget(page);
  area->setWidgetResizable(true);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

void clear(QLayout* layout) {
  while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
    if (QWidget* widget = item->widget()) {
      widget->hide();
      widget->deleteLater();
    }
  }
}

void watchEvents(QObject* target, std::function<bool(QEvent*)> handler) {
  new EventWatcher(target, std::move(handler));
}

EmptyNote::EmptyNote(QWidget* view) : QLabel(view) {
  setTextFormat(Qt::PlainText);
  setAlignment(Qt::AlignCenter);
  setWordWrap(true);
  setMargin(18);
  setProperty("role", "muted");
  setAttribute(Qt::WA_TransparentForMouseEvents);
  hide();
  watchEvents(view, [this, view](QEvent* event) {
    if (event->type() == QEvent::Resize)
      setGeometry(view->rect());
    return false;
  });
}

void EmptyNote::say(const QString& text) {
  setText(text);
  setVisible(!text.isEmpty());
}

} // namespace espalier::ui
