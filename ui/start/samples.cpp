#include "ui/start/samples.h"

#include "ui/common/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>
#include <QStandardPaths>

namespace espalier::ui {
namespace {

QByteArray contents(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QFileInfoList sampleFiles() {
  return QDir(":/samples").entryInfoList(QDir::Files);
}

} // namespace

QList<Sample> samples() {
  static const QRegularExpression firstLine(R"(^\W+([^:\n]+): (.*))");
  QList<Sample> found;
  for (const QFileInfo& file : sampleFiles())
    if (const auto match = firstLine.match(contents(file.filePath())); match.hasMatch()) {
      const QString summary = match.captured(2);
      const bool startsWithFileName = summary.section(' ', 0, 0).contains('.');
      found.append({file.fileName(), match.captured(1),
                    startsWithFileName ? summary : capitalised(summary)});
    }
  std::ranges::sort(found, {}, &Sample::title);
  return found;
}

QString samplePath(const QString& name) {
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/samples");
  folder.mkpath(".");
  for (const QFileInfo& file : sampleFiles()) {
    const QByteArray text = contents(file.filePath());
    QSaveFile copy(folder.filePath(file.fileName()));
    if (contents(copy.fileName()) != text && copy.open(QIODevice::WriteOnly)) {
      copy.write(text);
      copy.commit();
    }
  }
  return folder.filePath(name);
}

} // namespace espalier::ui
