#pragma once

#include <QList>
#include <QString>

namespace espalier::ui {

struct Sample {
  QString name; ///< Its file's name.
  QString title;
  QString summary;
};

/// The kernels that are built into the program, by title.
QList<Sample> samples();

/// Puts the samples where a compiler can read them, and returns the path of this one.
QString samplePath(const QString& name);

} // namespace espalier::ui
