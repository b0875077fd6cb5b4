#pragma once

#include <QStringList>

#include <vector>

namespace espalier::ui {

/// What the panes are laid out for.
enum class Purpose { Learn, Present, Optimize };

/// Panes that share a place as tabs. They are named by their titles in lower case.
struct PanePlace {
  QStringList open;
  QStringList closed; ///< They appear here when they are asked for.
  int from = -1;      ///< The earlier place that is split to make room for this one.
  Qt::Orientation split = Qt::Horizontal;
  int width = 0; ///< In percent of the window's, like `height`; 0 if others settle it.
  int height = 0;
};

/// Each pane is in exactly one of them.
const std::vector<PanePlace>& placesFor(Purpose purpose);

} // namespace espalier::ui
