#include "tests/support/cli.h"

#include "tests/support/paths.h"

#include <QDir>
#include <QFile>
#include <QProcess>

namespace espalier::test {

nlohmann::json Finished::json() const {
  return nlohmann::json::parse(out.toStdString());
}

Finished runProgram(const QString& program, const QStringList& arguments) {
  constexpr int patienceMs = 300'000;
  QProcess process;
  process.start(program, arguments, QIODevice::ReadOnly);
  const bool ended =
      process.waitForFinished(patienceMs) && process.exitStatus() == QProcess::NormalExit;
  return {ended ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
          QString::fromUtf8(process.readAllStandardError())};
}

Finished runEspalier(const QStringList& arguments) {
  return runProgram(programPath("espalier"), arguments);
}

QString Scratch::write(const QString& name, const QByteArray& contents) const {
  QFile file(path(name));
  QDir().mkpath(QFileInfo(file).path());
  if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size())
    qFatal("cannot write %s", qPrintable(file.fileName()));
  return file.fileName();
}

} // namespace espalier::test
