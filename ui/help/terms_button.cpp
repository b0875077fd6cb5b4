#include "ui/help/help.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/help/glossary.h"
#include "ui/help/manual.h"

#include <QMenu>

namespace espalier::ui {
namespace {

/// The places in the glossary of the terms in a view's name, headers and rows. The description of a
/// row says in words what its badges show.
QSet<QString> placesNamedIn(const QTreeView& view) {
  constexpr int mostRows = 500;
  const QAbstractItemModel& model = *view.model();
  QStringList texts{view.accessibleName()};
  for (int column = 0; column < model.columnCount(); ++column) {
    texts << model.headerData(column, Qt::Horizontal).toString();
    QModelIndex row = model.index(0, 0);
    for (int count = 0; row.isValid() && count < mostRows; ++count, row = view.indexBelow(row))
      for (const int role : {Qt::DisplayRole, Qt::AccessibleDescriptionRole})
        texts << row.siblingAtColumn(column).data(role).toString();
  }
  QSet<QString> places;
  for (const TermUse& use : termsIn(texts.join(".\n")))
    places << use.term->place;
  return places;
}

} // namespace

QWidget* termsButton(const QTreeView* view) {
  QToolButton* button =
      toolButton("Words in " + view->accessibleName(), "Look up the words that are used here",
                 icon("help", &Theme::faint));
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  QObject::connect(menu, &QMenu::aboutToShow, view, [menu, view] {
    menu->clear();
    const QSet<QString> places = placesNamedIn(*view);
    const ManualPage& glossary = *findManualPage(manualPages(), "glossary.md");
    for (const ManualSection& entry : glossary.sections)
      if (const QString place = glossary.name + '#' + entry.anchor; places.contains(place))
        menu->addAction(plainCaption(entry.title), menu,
                        [menu, place] { showManual(menu, place); });
    menu->addSeparator();
    menu->addAction("All Words", menu, [menu] { showGlossary(menu, {}); });
  });
  return button;
}

} // namespace espalier::ui
