#pragma once

#include <QString>
#include <QStringList>

#include <optional>
#include <string>
#include <utility>

namespace espalier {

/// The two arrays, if the argument of `assume` is the promise "distinct A B" and no condition.
inline std::optional<std::pair<std::string, std::string>>
promisedDistinct(const std::string& text) {
  const QStringList words = QString::fromStdString(text).split(' ');
  // A parameter may be called distinct, too.
  if (words.size() != 3 || words[0] != "distinct" || QString("<>=!").contains(words[1].front()))
    return std::nullopt;
  return std::pair(words[1].toStdString(), words[2].toStdString());
}

} // namespace espalier
