#include "ui/help/keys.h"

#include <QDockWidget>
#include <QMenuBar>

namespace espalier::ui {
namespace {

/// A row for each action with a shortcut, also in submenus. `path` leads to the actions.
QString keyRows(const QList<QAction*>& actions, const QString& path = {}) {
  QString rows;
  for (const QAction* action : actions) {
    QStringList keys;
    for (const QKeySequence& key : action->shortcuts())
      keys << '`' + key.toString(QKeySequence::NativeText) + '`';
    if (const QMenu* submenu = action->menu())
      rows += keyRows(submenu->actions(), path + action->iconText() + " > ");
    else if (!keys.isEmpty())
      rows += "| " + keys.join(" or ") + " | " + path + action->iconText() + " |\n";
  }
  return rows;
}

QString keyTable(const QString& title, const QString& rows) {
  return rows.isEmpty() ? rows : "\n## " + title + "\n\n| keys | action |\n| --- | --- |\n" + rows;
}

} // namespace

QString keyTables(const QWidget& window) {
  QString tables;
  for (const QMenuBar* bar : window.findChildren<QMenuBar*>(Qt::FindDirectChildrenOnly))
    for (const QAction* entry : bar->actions())
      if (const QMenu* menu = entry->menu())
        tables += keyTable("The " + entry->iconText() + " menu", keyRows(menu->actions()));
  for (const QDockWidget* pane : window.findChildren<QDockWidget*>())
    tables +=
        keyTable("The " + pane->windowTitle() + " pane", keyRows(pane->findChildren<QAction*>()));
  return tables;
}

} // namespace espalier::ui
