#pragma once

#include <QString>

class QWidget;

namespace espalier::ui {

/// The shortcuts of the window's actions as Markdown, with a table for each menu and pane.
QString keyTables(const QWidget& window);

} // namespace espalier::ui
