#include "tests/support/paths.h"

namespace espalier::test {

QString sourcePath(const QString& relative) {
  return QStringLiteral(SOURCE_DIR "/") + relative;
}

QString sharedPath(const QString& relative) {
  return sourcePath("../shared/" + relative);
}

QString programPath(const QString& name) {
  return QStringLiteral(BINARY_DIR "/bin/") + name;
}

} // namespace espalier::test
