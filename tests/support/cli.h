#pragma once

#include <QStringList>
#include <QTemporaryDir>
#include <nlohmann/json.hpp>

namespace espalier::test {

/// How a program ended, and what it printed.
struct Finished {
  int exit = -1; ///< -1 after a crash or a time-out.
  QString out;
  QString err;

  nlohmann::json json() const;
};

Finished runProgram(const QString& program, const QStringList& arguments);
Finished runEspalier(const QStringList& arguments);

/// A folder for a test's files, removed with it.
class Scratch {
public:
  QString path(const QString& name) const { return folder_.filePath(name); }

  /// Writes a file, with the folders above it, and returns its path.
  QString write(const QString& name, const QByteArray& contents) const;

private:
  QTemporaryDir folder_;
};

} // namespace espalier::test
