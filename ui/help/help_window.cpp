#include "ui/help/help_window.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/keys.h"
#include "ui/help/page_view.h"

#include <QDesktopServices>
#include <QKeyEvent>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QSplitter>

namespace espalier::ui {
namespace {

constexpr int placeRole = Qt::UserRole;

QTreeWidgetItem* addPlace(QTreeWidgetItem* parent, const QString& text, const QString& place) {
  QTreeWidgetItem* item = addRow(parent, {text});
  item->setData(0, placeRole, place);
  return item;
}

QList<ManualPage> pagesWithKeysOf(const QWidget& mainWindow) {
  QList<ManualPage> pages = manualPages();
  for (ManualPage& page : pages)
    if (page.name == "keys.md")
      page = parseManualPage(page.name, page.markdown + keyTables(mainWindow));
  return pages;
}

} // namespace

HelpWindow::HelpWindow(QWidget* mainWindow)
    : QWidget(mainWindow, Qt::Window), pages_(pagesWithKeysOf(*mainWindow)),
      query_(lineEdit("Search the manual", "Search  (Ctrl+F)")),
      back_(toolButton("Previous place", "Back (Alt+Left)", icon("undo"))),
      forward_(toolButton("Next place", "Forward (Alt+Right)", icon("redo"))),
      contents_(outline("Contents")), hits_(outline("Search results")),
      view_(new PageView(pages_)) {
  setAccessibleName("Manual");
  setAttribute(Qt::WA_DeleteOnClose);
  query_->setClearButtonEnabled(true);
  hits_->setRootIsDecorated(false);
  hits_->setItemsExpandable(false);
  hits_->setIndentation(0);
  hits_->hide();
  auto* halves = new QSplitter;
  halves->addWidget(
      holding(column({holding(row({back_, forward_, query_}, 5, 2)), contents_, hits_})));
  halves->addWidget(view_);
  halves->setStretchFactor(1, 1);
  halves->setChildrenCollapsible(false);
  setLayout(column({halves}));
  const int line = fontMetrics().height();
  resize(QSize(72 * line, 50 * line).boundedTo(screen()->availableSize() - QSize(40, 60)));
  halves->setSizes({21 * line, 51 * line});
  listContents();
  addShortcuts();

  for (QTreeWidget* list : {contents_, hits_}) {
    const auto openRow = [this](const QTreeWidgetItem* item) {
      if (item)
        open(item->data(0, placeRole).toString());
    };
    connect(list, &QTreeWidget::currentItemChanged, this, openRow);
    connect(list, &QTreeWidget::itemClicked, this, openRow);
  }
  connect(query_, &QLineEdit::textChanged, this, &HelpWindow::search);
  connect(view_, &QTextBrowser::anchorClicked, this, &HelpWindow::follow);
  connect(back_, &QToolButton::clicked, this, [this] { travel(-1); });
  connect(forward_, &QToolButton::clicked, this, [this] { travel(1); });
  followTheme(this, [this] { travel(0); });
  view_->setFocus();
}

void HelpWindow::addShortcuts() {
  new QShortcut(QKeySequence::Find, this, this, [this] {
    query_->setFocus();
    query_->selectAll();
  });
  new QShortcut({"Alt+Left"}, this, this, [this] { travel(-1); });
  new QShortcut({"Alt+Right"}, this, this, [this] { travel(1); });
  for (const char* key : {"Esc", "Ctrl+W"})
    new QShortcut(QKeySequence(key), this, this, &QWidget::close);
  // The results can be walked without leaving the field.
  watchEvents(query_, [this](QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    const bool onward = key == Qt::Key_Down || key == Qt::Key_Return || key == Qt::Key_Enter;
    if (!onward && key != Qt::Key_Up)
      return false;
    const QModelIndex at = hits_->currentIndex();
    const int next = (at.parent().isValid() ? at.parent() : at).row() + (onward ? 1 : -1);
    if (QTreeWidgetItem* hit = hits_->topLevelItem(next))
      hits_->setCurrentItem(hit);
    return true;
  });
}

/// The index page gives the order: each of its sections is a group of the pages that it links to.
void HelpWindow::listContents() {
  static const QRegularExpression link(R"(\]\(([^)#]+\.md)\))");
  const ManualPage& index = *findManualPage(pages_, "README.md");
  QSet<const ManualPage*> listed;
  for (const ManualSection& part : index.sections) {
    QTreeWidgetItem* group =
        addPlace(contents_->invisibleRootItem(), part.title, index.name + '#' + part.anchor);
    group->setFont(0, scaled(font(), 1, true));
    group->setExpanded(true);
    if (&part == &index.sections.front())
      continue;
    for (const QRegularExpressionMatch& match : link.globalMatch(part.markdown)) {
      const ManualPage* page = findManualPage(pages_, match.captured(1));
      if (!page || listed.contains(page))
        continue;
      listed << page;
      QTreeWidgetItem* item = addPlace(group, page->title(), page->name);
      QTreeWidgetItem* chapter = item;
      for (const ManualSection& section : page->sections.mid(1)) {
        QTreeWidgetItem* row = addPlace(section.level > 2 ? chapter : item, section.title,
                                        page->name + '#' + section.anchor);
        if (section.level == 2)
          chapter = row;
      }
    }
  }
}

void HelpWindow::search() {
  const bool searching = !query_->text().trimmed().isEmpty();
  const QSignalBlocker blocker(hits_);
  contents_->setVisible(!searching);
  hits_->setVisible(searching);
  hits_->clear();
  for (const ManualHit& hit : searchManual(index_, query_->text())) {
    QTreeWidgetItem* item = addPlace(hits_->invisibleRootItem(), hit.title, hit.place);
    item->setFont(0, scaled(font(), 1, true));
    addPlace(item, hit.page + ": " + hit.text, hit.place)->setForeground(0, theme().muted);
    item->setExpanded(true);
  }
  if (hits_->topLevelItemCount() == 0)
    addRow(hits_->invisibleRootItem(), {"No section has all of these words."})->setDisabled(true);
}

void HelpWindow::follow(const QUrl& link) {
  if (link.isRelative())
    open(resolveManualLink(visits_[present_].place.section('#', 0, 0), link.toString()));
  else
    QDesktopServices::openUrl(link);
}

void HelpWindow::open(const QString& place) {
  if (!findManualPage(pages_, place.section('#', 0, 0)))
    return;
  if (present_ < 0 || visits_[present_].place != place) {
    if (present_ >= 0)
      visits_[present_].scroll = view_->verticalScrollBar()->value();
    visits_.resize(++present_);
    visits_.append({place});
  }
  showVisit();
}

void HelpWindow::travel(int distance) {
  if (present_ < 0 || present_ + distance < 0 || present_ + distance >= visits_.size())
    return;
  visits_[present_].scroll = view_->verticalScrollBar()->value();
  present_ += distance;
  showVisit();
  view_->document()->size(); // Finishes the layout, and so sets the range of the scroll bar.
  view_->verticalScrollBar()->setValue(visits_[present_].scroll);
}

void HelpWindow::showVisit() {
  const QString& place = visits_[present_].place;
  const ManualPage& page = *findManualPage(pages_, place.section('#', 0, 0));
  view_->showPage(page, place.section('#', 1), query_->text().split(' ', Qt::SkipEmptyParts));
  setWindowTitle(page.title() + " – Espalier Manual");
  back_->setEnabled(present_ > 0);
  forward_->setEnabled(present_ + 1 < visits_.size());

  const QSignalBlocker blocker(contents_);
  const QAbstractItemModel* model = contents_->model();
  contents_->setCurrentIndex(
      model->match(model->index(0, 0), placeRole, place, 1, Qt::MatchExactly | Qt::MatchRecursive)
          .value(0));
}

} // namespace espalier::ui
