#pragma once

#include <QString>

#include <string>

namespace espalier {

/// A statement's colour and form. S2 keeps its own when steps move or remove other statements.
inline int seriesOf(const std::string& name, int position) {
  bool isNumbered = false;
  const int number = QString::fromStdString(name).mid(1).toUShort(&isNumbered);
  return isNumbered && name.starts_with('S') ? number : position;
}

} // namespace espalier
