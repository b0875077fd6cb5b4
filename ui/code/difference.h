#pragma once

#include <QStringList>

namespace espalier::ui {

struct DifferenceLine {
  enum class Change { Kept, Added, Dropped };
  Change change = Change::Kept;
  QString text;
};

/// The lines of both texts in order, with as many kept as can be. Indentation does not count.
QList<DifferenceLine> difference(const QStringList& before, const QStringList& after);

} // namespace espalier::ui
