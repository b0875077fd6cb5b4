#pragma once

#include "core/engine/engine.h"

#include <QString>

namespace espalier::test {

/// Loads text as if it were the file `name`, which need not exist.
std::shared_ptr<const Input> loadText(const std::string& name, const std::string& text);

std::shared_ptr<const Input> loadSample(const QString& name);

/// The message of the `Failure` that `work` throws; a text that says so if it throws none.
template <typename Failure, typename Work>
QString messageOf(const Work& work) {
  try {
    work();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "(nothing was thrown)";
}

/// "a; b" as two steps.
Steps stepsOf(const QString& text);

inline QString asText(const QString& text) {
  return text;
}
inline QString asText(const std::string& text) {
  return QString::fromStdString(text);
}

} // namespace espalier::test

/// Requires that a text has a part, and else shows the text.
#define ESPALIER_CONTAINS(text, part)                                                              \
  do {                                                                                             \
    const QString whole = espalier::test::asText(text);                                            \
    QVERIFY2(whole.contains(part), qPrintable(whole));                                             \
  } while (false)
